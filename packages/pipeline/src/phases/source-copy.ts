// The working folder's copy of the source. The first phase reads this, so the copy is exactly what the run saw.

import { constants } from 'node:fs';
import { copyFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Batch, type Notice, Pins, type ReadOptions, RunError, type SourceStream } from '@decant/core';
import { isGlob, matchesOf, unlessMissing } from '@decant/io';
import type { StepScope } from '../graph/scope.ts';
import type { Table } from '../graph/table.ts';
import { tableOf } from '../graph/table-of-source.ts';
import { localPathOf } from '../local-path.ts';
import { filesIn, sourceOfFiles } from '../sequence/files.ts';
import { RECORDS } from '../sequence/manifest.ts';
import { type SaveFormat, savedTable, saveTable } from './saved-table.ts';
import { store, stored } from './stored.ts';

const RECORD = join(RECORDS, 'source.json');
const NOTES = join(RECORDS, 'source-table');

interface SourceRecord {
  readonly file: string;
  readonly label: string;
  /** How to read it, if it is a copy of the bytes. */
  readonly reading?: ReadOptions;
}

/** The local files that a source reads, by their real paths: a file, a glob's matches, or those of a folder. */
export async function filesOf({ endpoint: { location } }: SourceStream): Promise<string[]> {
  const address = localPathOf(location);
  if (address === undefined) return [];
  const stats = await stat(address).catch(unlessMissing);
  if (stats?.isFile()) return [await realpath(address)];
  if (stats) return stats.isDirectory() ? [...(await filesIn(await realpath(address))).files] : [];
  return isGlob(address) ? Promise.all((await matchesOf(address)).map((path) => realpath(path))) : [];
}

/** A source's options, with the fields of its schema in place of a file that may change. */
export async function readingOf({ settings }: SourceStream): Promise<ReadOptions> {
  return typeof settings.schema === 'string'
    ? { ...settings, schema: [...(await Pins.from(settings)).schema] }
    : settings;
}

async function soleFileOf({ endpoint }: SourceStream): Promise<string | undefined> {
  const path = localPathOf(endpoint.location);
  if (path === undefined || (await endpoint.use(async ({ connection }) => connection.holdsMany))) return undefined;
  return (await stat(path).catch(unlessMissing))?.isFile() ? path : undefined;
}

/** A file that is one table is copied as it is. Of anything else, the rows are saved. */
export class SourceCopy {
  readonly name: string;
  readonly #source: SourceStream;
  readonly #file: string | undefined;
  readonly #format: SaveFormat;

  private constructor(source: SourceStream, file: string | undefined, format: SaveFormat) {
    const extension = file === undefined ? `.${format}` : /(\.\w+)?(\.gz)?$/i.exec(basename(file))?.[0];
    this.name = `source_copy${extension}`;
    this.#source = source;
    this.#file = file;
    this.#format = format;
  }

  static async of(source: SourceStream, format: SaveFormat, signal: AbortSignal): Promise<SourceCopy> {
    const file = await soleFileOf(source);
    // A source that can't be read is refused now, before the last run's files are moved.
    if (file === undefined) await source.initialize({ signal });
    return new SourceCopy(source, file, format);
  }

  /** The names of all that it puts in the folder. */
  get files(): string[] {
    return [this.name, RECORD, ...(this.#file === undefined ? [`${NOTES}.json`, `${NOTES}.rows`] : [])];
  }

  /** Those of a copied file come when it is read. */
  get notices(): readonly Notice[] {
    return this.#file === undefined ? this.#source.notices : [];
  }

  async write(folder: string, signal: AbortSignal): Promise<void> {
    const file = join(folder, this.name);
    const { label } = await this.#source.names();
    if (this.#file !== undefined) await copyFile(this.#file, file, constants.COPYFILE_FICLONE);
    else
      await saveTable(
        await tableOf(this.#source, { signal }),
        { file, notes: join(folder, NOTES) },
        this.#format,
        signal,
      );
    const reading = this.#file === undefined ? undefined : await readingOf(this.#source);
    await store(join(folder, RECORD), { file: this.name, label, reading } satisfies SourceRecord);
  }
}

export async function hasSourceCopy(folder: string): Promise<boolean> {
  return (await stored(join(folder, RECORD))) !== undefined;
}

/** The copy in a working folder. Its rows name the original as their place. */
export async function copiedTable(
  folder: string,
  scope: Pick<StepScope, 'signal'> & Partial<Pick<StepScope, 'source'>>,
): Promise<Table> {
  const record = await stored<SourceRecord>(join(folder, RECORD));
  if (!record) throw new RunError('NOT_FOUND', 'The working folder has no copy of a source.', { dataset: folder });
  const file = join(folder, record.file);
  if (!record.reading) return savedTable({ file, notes: join(folder, NOTES) }, scope.signal);
  const copy = sourceOfFiles({ folder, files: [file] }, record.reading);
  const table = await tableOf(scope.source?.(copy) ?? copy, scope);
  async function* batches(dataset: string): AsyncGenerator<Batch> {
    for await (const batch of table.batches)
      yield new Batch(batch.fields, { ...batch, origin: { ...batch.origin, dataset } });
  }
  return { ...table, batches: batches(record.label) };
}
