import type { Stats } from 'node:fs';
import { chmod, link, mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  alreadyExists,
  type Batch,
  DataError,
  listNames,
  quote,
  RunError,
  type Stage,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import {
  codeOf,
  isSameFile,
  refuseUpsert,
  rethrowPlainly,
  syncToDisk,
  temporaryPathBeside,
  unlessMissing,
} from '@decant/io';
import { swapIn } from './folder-swap.ts';
import { listFolder, namesByKey, nextNumber } from './record-files.ts';
import { mappingsOf } from './stringify.ts';

/** Each file is synced, and the disk does many at once about as fast as one. */
const FILES_AT_ONCE = 32;

/** Builds the next version of a folder of records beside it, with links to the files that stay. */
export class RecordTransaction implements Transaction {
  readonly #folder: string;
  #staging = '';
  #basis: Stats | undefined;
  #isCreating = false;
  #number = 0;
  #writing: Promise<unknown> = Promise.resolve();
  #isAborted = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    refuseUpsert(request);
    this.#basis = await stat(this.#folder).catch(unlessMissing);
    const { records = [], otherFiles = [], folders = [] } = (await listFolder(this.#folder)) ?? {};
    this.#isCreating = request.mode === 'create';
    if (this.#isCreating && records.length > 0) throw alreadyExists();
    if (folders.length > 0) {
      throw new RunError('UNSUPPORTED', `It has other folders in it: ${listNames(folders)}.`, {
        hint: 'Give the records a folder of their own.',
      });
    }
    const kept = request.mode === 'append' ? records : [];
    this.#number = nextNumber(kept);
    this.#staging = await temporaryPathBeside(this.#folder);
    await mkdir(this.#staging).catch(rethrowPlainly);
    if (this.#basis) await chmod(this.#staging, this.#basis.mode).catch(rethrowPlainly);
    for (const name of [...kept, ...otherFiles]) {
      await link(join(this.#folder, name), join(this.#staging, name)).catch(async (error) => {
        await this.#checkUnchanged();
        rethrowPlainly(error);
      });
    }
    return { fields: request.fields, write: (batch) => this.#write(batch) };
  }

  async prepare(): Promise<void> {
    await syncToDisk(this.#staging).catch(() => {});
    await this.#checkUnchanged();
  }

  async commit(): Promise<void> {
    await swapIn(this.#staging, this.#folder, () => this.#checkUnchanged());
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    await this.#writing;
    if (this.#staging) await rm(this.#staging, { recursive: true, force: true });
  }

  async #write(batch: Batch): Promise<void> {
    const records = mappingsOf(batch);
    const names = namesByKey(batch) ?? records.map(() => `record_${this.#number++}.yml`);
    for (let start = 0; start < records.length && !this.#isAborted; start += FILES_AT_ONCE) {
      const writes = records
        .slice(start, start + FILES_AT_ONCE)
        .map((record, index) => this.#writeFile(names[start + index], record));
      this.#writing = Promise.allSettled(writes);
      await Promise.all(writes);
    }
  }

  async #writeFile(name: string | undefined, record: string): Promise<void> {
    if (name === undefined) throw new DataError('BAD_VALUE', 'A key is too long to be the name of a file.');
    await writeFile(join(this.#staging, name), record, { flag: 'wx', flush: true }).catch((error) => {
      if (codeOf(error) !== 'EEXIST') rethrowPlainly(error);
      throw new DataError('CONSTRAINT_VIOLATED', `Two records have the key that names the file ${quote(name)}.`);
    });
  }

  /** A folder's time changes whenever a file is added to it, removed or replaced. */
  async #checkUnchanged(): Promise<void> {
    const now = await stat(this.#folder).catch(unlessMissing);
    if (isSameFile(this.#basis, now)) return;
    if (this.#isCreating && (await listFolder(this.#folder))?.records.length) throw alreadyExists();
    throw new RunError('CHANGED_MEANWHILE', 'Something else wrote to the folder meanwhile, so nothing was written.', {
      hint: 'Run again.',
    });
  }
}
