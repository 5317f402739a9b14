import { Batch, type Column, NULL_BOUND, range, TextBuffer, TextColumn } from '@decant/core';

/** What a `TextBuffer` needs after its last cell. */
const SPARE_BYTES = 4;

/** Some rows of columns that share a buffer, over just the stretch of it in which they lie. */
function cutTogether(columns: readonly TextColumn[], start: number, end: number): TextColumn[] {
  const length = end - start;
  const bounds = new Int32Array(columns.length * length * 2);
  const { bytes } = columns[0].text;
  let [low, high, to] = [bytes.length, 0, 0];
  for (const { bounds: from, first, step } of columns) {
    for (let at = first + start * step; at < first + end * step; at += step) {
      if (from[at] !== NULL_BOUND && from[at] < low) low = from[at];
      if (from[at + 1] > high) high = from[at + 1];
      bounds[to++] = from[at];
      bounds[to++] = from[at + 1];
    }
  }
  for (let at = 0; at < bounds.length; at++) if (bounds[at] !== NULL_BOUND) bounds[at] -= low;

  const text = new TextBuffer(bytes.subarray(Math.min(low, high), high + SPARE_BYTES));
  return columns.map(({ type, twin }, place) => {
    const cells = { bounds, first: place * length * 2, step: 2, length };
    return new TextColumn(text, cells, type, twin && new TextColumn(text, cells, twin.type));
  });
}

/** As `take` would give it, but a spool can write the columns of a file without first copying their cells. */
function partOf(batch: Batch, start: number, end: number): Batch {
  const texts = batch.columns.filter(
    (column): column is TextColumn => column instanceof TextColumn && column.original === column.twin,
  );
  const sharing = texts.filter(({ text }) => text === texts[0].text);
  const cut = new Map<Column, Column>(
    sharing.length > 0 ? cutTogether(sharing, start, end).map((part, at) => [sharing[at], part]) : [],
  );
  const rows = range(start, end);
  return new Batch(batch.fields, {
    columns: batch.columns.map((column) => cut.get(column) ?? column.take(rows)),
    positions: rows.map((row) => batch.positions[row]),
    origin: batch.origin,
    badRows: start === 0 ? batch.badRows : [],
  });
}

/** A batch in parts of up to so many rows. There is at least one, and the first has the bad rows. */
export function* partsOf(batch: Batch, size: number): Generator<Batch> {
  if (batch.length <= size) return yield batch;
  for (let start = 0; start < batch.length; start += size)
    yield partOf(batch, start, Math.min(batch.length, start + size));
}

/** A batch in about so many parts. */
export function evenPartsOf(batch: Batch, count: number): Generator<Batch> {
  return partsOf(batch, Math.ceil(batch.length / Math.max(1, Math.round(count))));
}
