import { counted, type Grid, type Notify, NULL_BOUND, SheetText, TextColumn } from '@decant/core';
import { type Block, columnLetters } from './address.ts';
import { CELL_SLOTS, type Piece, type Recording } from './recording.ts';

const GRID_CELLS = 1 << 17;
const GRID_ROWS = 1 << 14;

/** Repeats the value of a merged cell in the rows that it spans, unless they hold nothing else. */
function* withMergesFilled(pieces: Iterable<Piece>, merges: readonly Block[]): Generator<Piece> {
  const bottoms = new Map(merges.map(({ top, left, bottom }) => [`${top},${left}`, bottom]));
  const spanning = new Map<number, { bottom: number; tagged: Buffer }>();
  for (const { cells, bytes } of pieces) {
    const filled: number[] = [];
    const parts = [bytes];
    const starts = new Map<Buffer, number>();
    let length = bytes.length;
    for (let slot = 0; slot < cells.length; slot += CELL_SLOTS) {
      const [row, column, start, end] = cells.subarray(slot, slot + CELL_SLOTS);
      // The row's own cells come after these, and so take their place.
      for (const [left, { bottom, tagged }] of row === cells[slot - CELL_SLOTS] ? [] : spanning) {
        if (row > bottom) {
          spanning.delete(left);
          continue;
        }
        const at = starts.get(tagged) ?? length;
        if (at === length) {
          starts.set(tagged, at);
          parts.push(tagged);
          length += tagged.length;
        }
        filled.push(row, left, at + 1, at + tagged.length);
      }
      filled.push(row, column, start, end);
      const bottom = bottoms.get(`${row},${column}`);
      if (bottom) spanning.set(column, { bottom, tagged: Buffer.from(bytes.subarray(start - 1, end)) });
    }
    yield { cells: Int32Array.from(filled), bytes: Buffer.concat([...parts, Buffer.alloc(4)]) };
  }
}

export function reportMerges({ merges }: Recording, notify: Notify): void {
  const [first] = merges;
  if (!first) return;
  const message = `Repeated the value of ${counted(merges.length, 'merged cell')} in the rows spanned, from ${columnLetters(first.left)}${first.top}.`;
  notify({ code: 'MERGED_CELLS', message, lines: [first.top] });
}

/** A sheet from the column `left` on, as a spreadsheet would export it: each row that isn't blank has every cell. */
export async function* gridsOf(recording: Recording, left: number): AsyncGenerator<Grid> {
  const width = recording.right - left;
  const { merges } = recording;
  const pieces = merges.length > 0 ? withMergesFilled(recording.pieces(), merges) : recording.pieces();
  let row = 1;
  for (const { cells, bytes } of pieces) {
    const text = new SheetText(bytes);
    for (let slot = 0; slot < cells.length; ) {
      const span = Math.min(GRID_ROWS, cells[cells.length - CELL_SLOTS] - row + 1);
      const bounds = new Int32Array(Math.min(span * width, GRID_CELLS + width) * 2).fill(NULL_BOUND);
      const rowStarts = new Int32Array(span + 1);
      const positions = new Float64Array(span);
      let [rowCount, length] = [0, 0];
      for (; rowCount < span && length < GRID_CELLS; row++) {
        const isBlank = cells[slot] !== row;
        for (; slot < cells.length && cells[slot] === row; slot += CELL_SLOTS) {
          const at = (length + cells[slot + 1] - left) * 2;
          bounds[at] = cells[slot + 2];
          bounds[at + 1] = cells[slot + 3];
        }
        if (!isBlank) length += width;
        positions[rowCount++] = row;
        rowStarts[rowCount] = length;
      }
      yield {
        cells: new TextColumn(text, { bounds, first: 0, step: 2, length }, 'untyped'),
        rowStarts: rowStarts.subarray(0, rowCount + 1),
        positions: positions.subarray(0, rowCount),
        badRows: [],
      };
    }
  }
}
