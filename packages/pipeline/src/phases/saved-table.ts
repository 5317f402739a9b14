// A table as a file for people, with its fields and each row's place in the source kept beside it.
import { appendFileSync, createReadStream, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import {
  type BadRow,
  Batch,
  deliver,
  type Field,
  type JsonObject,
  type Origin,
  type ReadOptions,
  RunError,
  range,
  type SourceStream,
  target,
} from '@decant/core';
import { syncToDisk } from '@decant/io';
import { sourceOfTable } from '../graph/source-of-table.ts';
import type { Table } from '../graph/table.ts';
import { sourceOfFiles } from '../sequence/files.ts';
import { store, stored } from './stored.ts';

export const SAVE_FORMATS = ['csv', 'json'] as const;
export type SaveFormat = (typeof SAVE_FORMATS)[number];

export interface SavedAt {
  readonly file: string;
  /** The path, less its extension, of the two files beside it. */
  readonly notes: string;
}

interface Description {
  readonly format: SaveFormat;
  readonly fields: Field[];
  readonly metadata?: JsonObject;
}

/** A line of the `.rows` file: one batch. Positions go as steps from the last, each with how often it repeats. */
interface Stretch {
  readonly origin: Origin;
  readonly steps: readonly (readonly [step: number, count: number])[];
  readonly badRows?: readonly BadRow[];
}

/** Nothing is guessed, and nothing is taken for a title or a total. */
const AS_WRITTEN: Record<SaveFormat, ReadOptions> = {
  csv: { format: 'csv', delimiter: ',', quote: '"', header: 1, range: '1:', keepBlankRows: true },
  json: { format: 'json' },
};

/** In a cell of CSV, only quotes tell `"1"` from `1` in a column of several types. */
function withQuotes(fields: readonly Field[]): Field[] {
  return fields.map(({ scalars: _, ...field }) => field);
}

function stretchOf({ origin, positions, badRows }: Batch): Stretch {
  const steps: [number, number][] = [];
  for (let row = 0; row < positions.length; row++) {
    const step = positions[row] - (row > 0 ? positions[row - 1] : 0);
    const last = steps.at(-1);
    if (last?.[0] === step) last[1]++;
    else steps.push([step, 1]);
  }
  return { origin, steps, badRows: badRows.length > 0 ? badRows : undefined };
}

function positionsOf({ steps }: Stretch): number[] {
  const positions: number[] = [];
  let position = 0;
  for (const [step, count] of steps) {
    for (let done = 0; done < count; done++) {
      position += step;
      positions.push(position);
    }
  }
  return positions;
}

export async function saveTable(
  table: Table,
  { file, notes }: SavedAt,
  format: SaveFormat,
  signal?: AbortSignal,
): Promise<void> {
  writeFileSync(`${notes}.rows`, '');
  const written = withQuotes(table.fields);
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of table.batches) {
      appendFileSync(`${notes}.rows`, `${JSON.stringify(stretchOf(batch))}\n`);
      yield batch.withBadRows([]).withColumns(written, batch.columns);
    }
  }
  const source = sourceOfTable(async () => ({ ...table, fields: written, batches: batches() }), file);
  await deliver([{ source, targets: [target(pathToFileURL(file), { format })] }], { signal });
  await syncToDisk(`${notes}.rows`);
  const fields = source.fields.map((field, at) => (table.fields[at].scalars ? { ...field, scalars: true } : field));
  await store(`${notes}.json`, { format, fields, metadata: table.metadata } satisfies Description);
}

async function* inStretches(
  source: SourceStream,
  fields: readonly Field[],
  path: string,
  signal?: AbortSignal,
): AsyncGenerator<Batch> {
  const batches = source.batches({ signal });
  const input = createReadStream(path);
  let held = Batch.fromRows(fields, []);
  let used = 0;
  try {
    for await (const line of createInterface({ input })) {
      const stretch: Stretch = JSON.parse(line);
      const { origin, badRows } = stretch;
      const positions = positionsOf(stretch);
      if (badRows) yield new Batch(fields, { ...Batch.fromRows(fields, []), origin, badRows });
      for (let done = 0; done < positions.length; ) {
        if (used === held.length) {
          // The last rows of a CSV file, if they hold no values, read as blank lines.
          held =
            (await batches.next()).value ??
            Batch.fromRows(
              fields,
              positions.slice(done).map(() => []),
            );
          used = 0;
        }
        const count = Math.min(held.length - used, positions.length - done);
        const { columns } = count === held.length ? held : held.take(range(used, used + count));
        yield new Batch(fields, { columns, origin, positions: positions.slice(done, done + count) });
        used += count;
        done += count;
      }
    }
  } finally {
    input.destroy();
    await batches.return(undefined);
  }
}

async function describe({ file, notes }: SavedAt): Promise<Description> {
  const description = await stored<Description>(`${notes}.json`);
  if (description) return description;
  throw new RunError('NOT_FOUND', "The file's schema is gone.", { dataset: file, hint: 'Run the pipeline afresh.' });
}

/** The file alone, under its fields. */
export async function savedSource(at: SavedAt): Promise<SourceStream> {
  const { format, fields } = await describe(at);
  return sourceOfFiles({ folder: at.file, files: [at.file] }, { ...AS_WRITTEN[format], schema: withQuotes(fields) });
}

/** The table as it was saved: the same fields and values, and rows that still know their place in the source. */
export async function savedTable(at: SavedAt, signal?: AbortSignal): Promise<Table> {
  const { fields, metadata } = await describe(at);
  return { fields, metadata, batches: inStretches(await savedSource(at), fields, `${at.notes}.rows`, signal) };
}
