import { type Dialect, type Grid, type Notify, Sightings, TextBuffer, TextColumn } from '@decant/core';
import { splitText, type TextSource } from '@decant/io';
import { rowTextOf } from './quotes.ts';
import type { Scanned } from './scanner.ts';
import { csvSplitter, type Stretch } from './splitter.ts';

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

function rowAt(positions: Float64Array, position: number): number {
  let [low, high] = [0, positions.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positions[middle] < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

function gridOfScanned(scanned: Scanned, quote: string): Grid {
  const { bytes, bounds, rowStarts, offsets, positions, badRows, originals } = scanned;
  const text = new TextBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const cells = new TextColumn(text, { bounds, first: 0, step: 2, length: bounds.length >> 1 }, 'untyped');
  const contentAt = (position: number): string => {
    const row = rowAt(positions, position);
    return (
      originals.get(position) ?? rowTextOf(cells, rowStarts[row], rowStarts[row + 1], offsets[row], quote.charCodeAt(0))
    );
  };
  return { cells, rowStarts, positions, badRows, contentAt };
}

export async function* scannedGrids(
  text: TextSource,
  dialect: Dialect,
  stretch: Stretch,
  listeners: ScanListeners = {},
): AsyncGenerator<Grid> {
  const [strayQuotes, backslashedQuotes] = [new Sightings(), new Sightings()];
  for await (const { scanned, rest, isLast } of splitText(csvSplitter, text, { ...stretch, dialect })) {
    strayQuotes.merge(scanned.strayQuotes);
    backslashedQuotes.merge(scanned.backslashedQuotes);
    if (!isLast) listeners.onBoundary?.({ start: rest.start, line: rest.line });
    yield gridOfScanned(scanned, dialect.quote);
  }
  const reports = [
    {
      code: 'STRAY_QUOTES',
      seen: strayQuotes,
      what: "Quotes that don't enclose a whole cell are kept as text",
    },
    { code: 'BACKSLASHED_QUOTES', seen: backslashedQuotes, what: 'In some cells, \\" is read as a quote' },
  ];
  for (const { code, seen, what } of reports) {
    if (seen.count > 0) listeners.notify?.({ code, message: `${what} (${seen.describe()}).`, lines: seen.positions });
  }
}
