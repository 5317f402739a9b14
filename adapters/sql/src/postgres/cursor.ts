import { ByteWriter, NULL_BOUND, type TextColumn } from '@decant/core';
import { PADDING, textColumnsOf } from '../columns/text-cells.ts';
import { RUN_BYTES } from '../row-runs.ts';
import type { PostgresClient, TextRow } from './client.ts';

const MOST_ROWS = 8192;

/** Lays rows out as `decodeRows` does, with a free byte after each cell. */
function columnsOf(rows: readonly TextRow[]): TextColumn[] {
  const width = rows[0].length;
  const writer = new ByteWriter();
  const bounds = new Int32Array(rows.length * width * 2).fill(NULL_BOUND);
  for (const [index, cell] of rows.flat().entries()) {
    if (cell === null) continue;
    bounds[index * 2] = writer.length;
    writer.text(cell);
    bounds[index * 2 + 1] = writer.length;
    writer.text(' ');
  }
  writer.text(PADDING);
  return textColumnsOf(writer.written(), bounds, width);
}

let cursorCount = 0;

/** Streams the rows of a SELECT with parameters as columns of PostgreSQL's text. The cursor ends with the transaction. */
export async function* fetchRows(
  client: PostgresClient,
  select: string,
  parameters: readonly unknown[],
): AsyncGenerator<TextColumn[]> {
  const cursor = `decant_${++cursorCount}`;
  await client.query(`DECLARE ${cursor} NO SCROLL CURSOR FOR ${select}`, parameters);
  // The size of the rows is not known beforehand, so it starts with few.
  for (let count = 8; ; ) {
    const { rows } = await client.query(`FETCH ${count} FROM ${cursor}`);
    if (rows.length === 0) return;
    const columns = columnsOf(rows);
    count = Math.min(MOST_ROWS, count * 4, Math.ceil((rows.length * RUN_BYTES) / columns[0].text.bytes.length));
    yield columns;
  }
}
