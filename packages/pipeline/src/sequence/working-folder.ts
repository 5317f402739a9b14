import { randomUUID } from 'node:crypto';
import { chmod, lstat, mkdir, readdir, realpath, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { quote, RunError } from '@decant/core';
import { rethrowPlainly, unlessMissing } from '@decant/io';
import type { Database } from 'better-sqlite3';
import { lockDatabase } from '../lock-database.ts';
import { UNFINISHED } from './checkpoint-name.ts';
import { isFinished, type Made, type Manifest, madeIn, RECORDS, writeManifest } from './manifest.ts';

export const PREVIOUS = 'previous';

const SCRATCH = /^\.decant-scratch-[0-9a-f-]{36}$/;

function inTheWay(path: string): RunError {
  return new RunError('ALREADY_EXISTS', "Decant needs this name, and didn't make what has it now.", {
    dataset: path,
    hint: 'Move it away, or use another working folder.',
  });
}

async function checkIsFolderOrFree(path: string): Promise<void> {
  if ((await lstat(path).catch(unlessMissing))?.isDirectory() === false) throw inTheWay(path);
}

async function checkIsOursOrFree(path: string, made: readonly Made[]): Promise<void> {
  if (!made.some((each) => each.path === path) && (await lstat(path).catch(unlessMissing))) throw inTheWay(path);
}

/** An unpacked archive may have read-only folders, from which nothing can be deleted. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}

/** Removes a file, a link or a whole folder, without following any link. */
export async function remove(path: string): Promise<void> {
  if ((await lstat(path).catch(unlessMissing))?.isDirectory()) await makeWritable(path);
  await rm(path, { recursive: true, force: true });
}

/**
 * The folder of a sequence's checkpoints, locked. They appear and vanish by renaming, from and to scratch folders, so
 * that a killed run never leaves one without the manifest that marks it as Decant's.
 */
export class WorkingFolder {
  readonly path: string;
  readonly database: Database;

  private constructor(path: string, database: Database) {
    this.path = path;
    this.database = database;
  }

  static async lock(folder: string): Promise<WorkingFolder> {
    await checkIsFolderOrFree(join(folder, RECORDS));
    await mkdir(join(folder, RECORDS), { recursive: true }).catch(rethrowPlainly);
    const path = await realpath(folder);
    const inUse = new RunError('INVALID_STATE', 'Another run is using this working folder.', {
      dataset: path,
      hint: 'Wait for it to end, or use another folder.',
    });
    return new WorkingFolder(path, await lockDatabase(join(path, RECORDS, 'state-1.db'), inUse));
  }

  unlock(): void {
    this.database.close();
  }

  /** Refuses a folder that another pipeline uses, or in which something else has the name of a checkpoint. */
  async checkIsFor(pipeline: string, names: readonly string[], keepsPrevious: boolean): Promise<void> {
    const made = await madeIn(this.path);
    const foreign = made.find(({ manifest }) => manifest.pipeline !== pipeline);
    if (foreign) {
      const reason = `The working folder has checkpoints of another pipeline, ${quote(foreign.manifest.pipeline)}.`;
      throw new RunError('ALREADY_EXISTS', reason, {
        dataset: this.path,
        hint: 'Use another working folder, or delete its step_ and tmp_step_ folders.',
      });
    }
    for (const name of names) {
      await checkIsOursOrFree(join(this.path, name), made);
      await checkIsOursOrFree(join(this.path, UNFINISHED + name), made);
    }
    if (keepsPrevious) await checkIsFolderOrFree(join(this.path, PREVIOUS));
  }

  async scratch(): Promise<string> {
    const path = this.#scratchPath();
    await mkdir(path);
    return path;
  }

  async clearScratch(): Promise<void> {
    for (const name of await readdir(this.path)) if (SCRATCH.test(name)) await remove(join(this.path, name));
  }

  async create(path: string, manifest: Manifest): Promise<void> {
    const draft = await this.scratch();
    await writeManifest(draft, manifest, basename(path));
    await rename(draft, path);
  }

  /** Takes away every folder of a task but these. The last go first, so a killed run leaves none that outlived its input. */
  async retireAllBut(kept: readonly string[], keepsPrevious: boolean): Promise<void> {
    for (const made of (await madeIn(this.path)).reverse()) {
      if (kept.includes(made.path)) continue;
      if (keepsPrevious && made.manifest.isPhase && isFinished(made)) await this.#moveToPrevious(made.path);
      else await rename(made.path, this.#scratchPath());
    }
    await this.clearScratch();
  }

  async #moveToPrevious(path: string): Promise<void> {
    const previous = join(this.path, PREVIOUS);
    const numberOf = (folder: string): string => basename(folder).split('_')[1];
    const older = await madeIn(previous);
    await checkIsOursOrFree(join(previous, basename(path)), older);
    for (const made of older) if (numberOf(made.path) === numberOf(path)) await rename(made.path, this.#scratchPath());
    await mkdir(previous, { recursive: true });
    await rename(path, join(previous, basename(path)));
  }

  #scratchPath(): string {
    return join(this.path, `.decant-scratch-${randomUUID()}`);
  }
}
