import { createWriteStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { badRowError, LIMITS, type RawBatch, RunError, type Table, throwIfAborted } from '@decant/core';
import {
  codeOf,
  extensionOf,
  FileInput,
  gunzipped,
  isGzip,
  openText,
  readInput,
  stemOf,
  type TextSource,
} from '@decant/io';
import type { Work } from '../sequence/task.ts';
import { LineReader } from './line-reader.ts';
import type { SplitOptions } from './steps.ts';

const LINE_END = /\r\n?|\n/g;

/** From the first line of a part, up to the line after its last. */
type Span = readonly [start: number, end: number];

function cannotSplit(): RunError {
  return new RunError('UNSUPPORTED', 'Only CSV, and JSON with one object to a line, can be split.', {
    hint: 'Convert it first, with decant copy.',
  });
}

/** JSON is read by its content, so a file called NDJSON may hold one array. */
async function startsWithObjectLine(text: TextSource): Promise<boolean> {
  let line = '';
  for await (const chunk of text.chunks(0, LIMITS.rowBytes)) {
    const piece = line === '' ? chunk.toString('latin1').trimStart() : chunk.toString('latin1');
    line += piece.split('\n', 1)[0];
    if (piece.includes('\n')) break;
  }
  return line === '' || (line.startsWith('{') && line.trimEnd().endsWith('}'));
}

function lineAfter({ positions, columns }: RawBatch, row: number): number {
  const breaks = columns.map((column) => String(column.get(row)).match(LINE_END)?.length ?? 0);
  return breaks.reduce((sum, count) => sum + count, positions[row] + 1);
}

/** The format's own reader says where records start, so a cut can't fall inside one. A table with no rows is one part. */
async function* spansOf(table: Table, rows: number, signal: AbortSignal): AsyncGenerator<Span> {
  let [start, previous, count] = [0, 0, 0];
  let last: RawBatch | undefined;
  for await (const batch of table.batches()) {
    throwIfAborted(signal);
    if (batch.badRows?.length) throw badRowError(batch.origin, batch.badRows[0], false);
    for (let row = 0; row < batch.positions.length; row++, count++) {
      if (batch.origin.unit !== 'line' || batch.positions[row] === previous) throw cannotSplit();
      previous = batch.positions[row];
      if (count % rows !== 0) continue;
      if (count > 0) yield [start, batch.positions[row]];
      start = batch.positions[row];
    }
    if (batch.positions.length > 0) last = batch;
  }
  if (!last) yield [0, 0];
  // Notes and totals below a table are no part of it.
  else yield [start, table.facts?.dialect ? lineAfter(last, last.positions.length - 1) : Number.POSITIVE_INFINITY];
}

async function writeNew(path: string, content: AsyncIterable<Buffer>): Promise<void> {
  await pipeline(content, createWriteStream(path, { flags: 'wx' })).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new RunError('ALREADY_EXISTS', "Its parts would have the names of another file's.", { hint: 'Rename it.' });
  });
}

/** Writes `orders_00001.csv` and so on, each with the header and then the lines of its records as they were, in UTF-8. */
export async function splitFile(path: string, options: SplitOptions, work: Work): Promise<void> {
  const { rows, encoding, delimiter, header: headerLine } = options;
  const { signal, log } = work;
  const name = relative(work.inputs.folder, path);
  const input = new FileInput(path, await stat(path));
  const notify = ({ message }: { message: string }): void => log.write('warn', `${name}: ${message}`);
  const table = await readInput(input, { encoding, delimiter, header: headerLine, notify, signal });
  const { format, dialect, headerLines = [] } = table.facts ?? {};
  if (!dialect && format !== 'ndjson' && format !== 'json') {
    await table.close?.();
    throw cannotSplit();
  }
  const text = await openText((await isGzip(input)) ? gunzipped(input) : input, encoding);
  if (!dialect && !(await startsWithObjectLine(text))) throw cannotSplit();
  const lines = new LineReader(text.chunks(), dialect !== undefined);
  const stem = join(work.folder, dirname(name), stemOf(path));
  await mkdir(dirname(stem), { recursive: true });
  let header: Buffer[] | undefined;
  let number = 0;
  try {
    for await (const [start, end] of spansOf(table, rows, signal)) {
      if (!header) {
        header = [];
        await lines.skipTo(headerLines[0] ?? start);
        for await (const bytes of lines.upTo(start || Number.POSITIVE_INFINITY)) header.push(bytes);
      }
      const part = async function* (first: Buffer[]): AsyncGenerator<Buffer> {
        yield* first;
        yield* lines.upTo(end);
      };
      await writeNew(`${stem}_${String(++number).padStart(5, '0')}${extensionOf(path)}`, part(header));
    }
  } finally {
    await lines.close();
  }
}
