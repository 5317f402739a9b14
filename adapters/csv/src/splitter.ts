import { LIMITS, rowTooLong } from '@decant/core';
import { ByteWindow, type Piece, type Splitter } from '@decant/io';
import { type Scanned, Scanner, type ScannerDialect } from './scanner.ts';

/** A stretch of the text that starts and ends between rows. */
export type Stretch = { start: number; end?: number; line: number };

type Place = Stretch & { dialect: ScannerDialect };

interface Rows extends Piece<Place> {
  readonly scanned: Scanned;
  readonly isLast: boolean;
}

export const UNCLOSED_HINT = 'A quote that opens on this line may never be closed.';

export const csvSplitter: Splitter<Place, Rows> = {
  name: 'csv',
  async *split(text, from) {
    const scanner = new Scanner(from.dialect, from.line);
    const window = new ByteWindow(text.chunks(from.start, from.end), from.start);
    try {
      for (let consumed = 0; !window.isLast; ) {
        await window.advance(consumed);
        const scanned = scanner.scan(window);
        consumed = scanned.consumed;
        if (window.length - consumed > LIMITS.rowBytes) throw rowTooLong({ line: scanner.line }, UNCLOSED_HINT);
        const rest = { ...from, start: window.offset + consumed, line: scanner.line };
        if (consumed > 0) yield { scanned, rest, isLast: window.isLast };
      }
    } finally {
      await window.close();
    }
  },
  arraysOf: ({ scanned: { bytes, bounds, rowStarts, offsets, positions } }) => [
    bytes,
    bounds,
    rowStarts,
    offsets,
    positions,
  ],
};
