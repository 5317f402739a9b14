import { createWriteStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { badRowError, given, type RawBatch, RunError, type Table, throwIfAborted } from '@decant/core';
import { codeOf, extensionOf, FileInput, gunzipped, isGzip, openText, readInput, stemOf } from '@decant/io';
import { Layouts } from '../sequence/layouts.ts';
import type { Work } from '../sequence/task.ts';
import { LineReader } from './line-reader.ts';
import type { SplitOptions } from './steps.ts';

/** What the name of a part has, beyond that of its file. */
export const PART_NUMBER = /(_\d{5,})+(?!.*_\d{5})/s;

const LINE_END = /\r\n?|\n/g;

/** From the first line of a part, up to the line after its last. In a single column, a blank line may be a row. */
type Span = readonly [start: number, end: number, hasBlankRows: boolean];

function cannotSplit(): RunError {
  return new RunError('UNSUPPORTED', 'Only CSV, and JSON with one record to a line, can be split.', {
    hint: 'Convert it first, with decant copy.',
  });
}

function lineAfter({ positions, columns }: RawBatch, row: number): number {
  const breaks = columns.map((column) => String(column.get(row)).match(LINE_END)?.length ?? 0);
  return breaks.reduce((sum, count) => sum + count, positions[row] + 1);
}

/** The format's own reader says where records start, so a cut can't fall inside one. A table with no rows is one part. */
async function* spansOf(table: Table, rows: number, signal: AbortSignal): AsyncGenerator<Span> {
  let [start, previous, count] = [0, 0, 0];
  let hasBlankRows = false;
  let last: RawBatch | undefined;
  for await (const batch of table.batches()) {
    throwIfAborted(signal);
    if (batch.origin.unit !== 'line') throw cannotSplit();
    if (batch.badRows?.length) throw badRowError(batch.origin, batch.badRows[0], false);
    hasBlankRows ||= batch.columns.length === 1 && batch.columns[0].values().includes(null);
    for (let row = 0; row < batch.positions.length; row++, count++) {
      if (batch.positions[row] === previous) throw cannotSplit();
      previous = batch.positions[row];
      if (count % rows !== 0) continue;
      if (count > 0) yield [start, batch.positions[row], hasBlankRows];
      start = batch.positions[row];
    }
    if (batch.positions.length > 0) last = batch;
  }
  if (!last) yield [0, 0, false];
  // Notes and totals below a table are no part of it.
  else
    yield [
      start,
      table.facts?.dialect ? lineAfter(last, last.positions.length - 1) : Number.POSITIVE_INFINITY,
      hasBlankRows,
    ];
}

async function writeNew(path: string, content: AsyncIterable<Buffer>): Promise<void> {
  await pipeline(content, createWriteStream(path, { flags: 'wx' })).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new RunError('ALREADY_EXISTS', "Its parts would have the names of another file's.", { hint: 'Rename it.' });
  });
}

/** Writes `orders_00001.csv` and so on, each with the header and then the lines of its records as they were, in UTF-8. */
export async function splitFile(path: string, options: SplitOptions, work: Work, layouts: Layouts): Promise<void> {
  const { rows, encoding, delimiter, header: headerLine } = options;
  const { signal, log } = work;
  const name = relative(work.inputs.folder, path);
  const input = new FileInput(path, await stat(path));
  const notify = ({ message }: { message: string }): void => log.write('warn', `${name}: ${message}`);
  const known = await (await Layouts.of(work.inputs.folder)).sharedBy([path]);
  const table = await readInput(input, {
    ...known,
    ...given({ encoding, delimiter, header: headerLine }),
    notify,
    signal,
  });
  const { format, dialect, headerLines = [] } = table.facts ?? {};
  if (!dialect && format !== 'ndjson' && format !== 'json') {
    await table.close?.();
    throw cannotSplit();
  }
  const text = await openText((await isGzip(input)) ? gunzipped(input) : input, encoding);
  const lines = new LineReader(text.chunks(), dialect !== undefined);
  const stem = join(work.folder, dirname(name), stemOf(path));
  await mkdir(dirname(stem), { recursive: true });
  let header: Buffer[] | undefined;
  let number = 0;
  try {
    for await (const [start, end, hasBlankRows] of spansOf(table, rows, signal)) {
      if (!header) {
        header = [];
        await lines.skipTo(dialect ? (headerLines[0] ?? start) : 1);
        for await (const bytes of lines.upTo(start || Number.POSITIVE_INFINITY)) header.push(bytes);
      }
      const part = async function* (first: Buffer[]): AsyncGenerator<Buffer> {
        yield* first;
        yield* lines.upTo(end);
      };
      const partPath = `${stem}_${String(++number).padStart(5, '0')}${extensionOf(path)}`;
      await writeNew(partPath, part(header));
      await layouts.addPart(
        new FileInput(partPath, await stat(partPath)),
        table.facts ?? {},
        hasBlankRows || known?.keepBlankRows === true,
      );
    }
  } finally {
    await lines.close();
  }
}
