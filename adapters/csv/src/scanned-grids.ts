import { type Dialect, type Grid, LIMITS, type Notify, rowTooLong } from '@decant/core';
import { ByteWindow, type TextSource } from '@decant/io';
import { Scanner } from './scanner.ts';

/** A stretch of the text that starts and ends between rows. */
export type Stretch = { start: number; end?: number; line: number };

export const UNCLOSED_HINT = 'A quote that opens on this line may never be closed.';

export function canScan({ delimiter, quote, escape: escapeMark, comment }: Dialect): boolean {
  return (
    Buffer.byteLength(delimiter) <= 1 && Buffer.byteLength(quote) <= 1 && escapeMark === quote && comment === undefined
  );
}

export interface ScanListeners {
  /** Hears where each grid after the first starts. */
  readonly onBoundary?: (boundary: Stretch) => void;
  readonly notify?: Notify;
}

export async function* scannedGrids(
  text: TextSource,
  dialect: Dialect,
  stretch: Stretch,
  listeners: ScanListeners = {},
): AsyncGenerator<Grid> {
  const scanner = new Scanner(dialect, stretch.line);
  const window = new ByteWindow(text.chunks(stretch.start, stretch.end), stretch.start);
  try {
    for (let consumed = 0; !window.isLast; ) {
      await window.advance(consumed);
      const scanned = scanner.scan(window);
      consumed = scanned.consumed;
      if (window.length - consumed > LIMITS.rowBytes) throw rowTooLong({ line: scanner.line }, UNCLOSED_HINT);
      if (consumed === 0) continue;
      if (!window.isLast) listeners.onBoundary?.({ start: window.offset + consumed, line: scanner.line });
      yield scanned.grid;
    }
  } finally {
    await window.close();
  }
  const reports = [
    {
      code: 'STRAY_QUOTES',
      seen: scanner.strayQuotes,
      what: "Quotes that don't enclose a whole cell are kept as text",
    },
    { code: 'BACKSLASHED_QUOTES', seen: scanner.backslashedQuotes, what: 'In some cells, \\" is read as a quote' },
  ];
  for (const { code, seen, what } of reports) {
    if (seen.count > 0) listeners.notify?.({ code, message: `${what} (${seen.describe()}).`, lines: seen.positions });
  }
}
