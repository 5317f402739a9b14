import { type Column, ValueColumn } from './column.ts';
import { TextBuffer } from './text-buffer.ts';
import { NULL_BOUND, TextColumn } from './text-column.ts';

const SPARE_BYTES = 4;
/** Below this, a loop is faster than a call to copy. */
const SHORT_CELL = 64;

/** How many bytes its cells take. */
export function bytesIn({ bounds, first, step, length }: TextColumn): number {
  let total = 0;
  for (let row = 0, at = first; row < length; row++, at += step) total += bounds[at + 1] - bounds[at];
  return total;
}

function joinCells(parts: readonly TextColumn[], length: number): TextColumn {
  const joined = Buffer.alloc(parts.reduce((total, part) => total + bytesIn(part), SPARE_BYTES));
  const bounds = new Int32Array(length * 2).fill(NULL_BOUND);
  let cell = 0;
  let used = 0;
  for (const part of parts) {
    const { bytes } = part.text;
    for (let row = 0, at = part.first; row < part.length; row++, at += part.step, cell += 2) {
      const start = part.bounds[at];
      const end = part.bounds[at + 1];
      if (start === NULL_BOUND) continue;
      bounds[cell] = used;
      if (end - start >= SHORT_CELL) used += bytes.copy(joined, used, start, end);
      else for (let from = start; from < end; from++) joined[used++] = bytes[from];
      bounds[cell + 1] = used;
    }
  }
  return new TextColumn(new TextBuffer(joined), { bounds, first: 0, step: 2, length }, parts[0].type);
}

function areAlike(columns: readonly (Column | undefined)[]): columns is readonly TextColumn[] {
  const [first] = columns;
  return first instanceof TextColumn && columns.every((each) => each instanceof TextColumn && each.type === first.type);
}

/** The cells of one column after those of another, with their spelling, in memory of their own. */
export function joinColumns(parts: readonly Column[]): Column {
  const originals = parts.flatMap(({ original }) => original ?? []);
  const joinOriginals = (): Column | undefined =>
    originals.length === parts.length && areAlike(originals) ? joinColumns(originals) : undefined;
  if (!areAlike(parts))
    return new ValueColumn(
      parts.flatMap((part) => part.values()),
      joinOriginals(),
    );
  const cells = joinCells(
    parts,
    parts.reduce((total, { length }) => total + length, 0),
  );
  const twins = parts.map(({ twin }) => twin);
  const original = areAlike(twins) ? new TextColumn(cells.text, cells, twins[0].type) : joinOriginals();
  return new TextColumn(cells.text, cells, cells.type, original);
}
