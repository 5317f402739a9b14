import { link, lstat, mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { RunError } from '@decant/core';
import { unlessMissing } from '@decant/io';
import { RECORDS } from '../sequence/manifest.ts';
import { PREVIOUS } from '../sequence/working-folder.ts';
import { store, stored } from './stored.ts';

async function listedIn(folder: string): Promise<string[]> {
  return (await stored<{ files: string[] }>(join(folder, RECORDS, 'files.json')))?.files ?? [];
}

async function list(folder: string, files: readonly string[]): Promise<void> {
  await mkdir(join(folder, RECORDS), { recursive: true });
  await store(join(folder, RECORDS, 'files.json'), { files });
}

async function checkAreFree(folder: string, names: readonly string[], ours: readonly string[]): Promise<void> {
  for (const name of names) {
    if (ours.includes(name) || !(await lstat(join(folder, name)).catch(unlessMissing))) continue;
    throw new RunError('ALREADY_EXISTS', "The pipeline writes a file of this name, and didn't make this one.", {
      dataset: join(folder, name),
      hint: 'Move it away, or use another working folder.',
    });
  }
}

/** The files that a run leaves at the top of its working folder. They are listed, so that no other is ever touched. */
export class OutputsFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** Moves the last run's files to `previous`, and claims these names for this one. `reading` must not be among them. */
  async begin(names: readonly string[], reading: readonly string[]): Promise<void> {
    const previous = join(this.path, PREVIOUS);
    const [last, older] = [await listedIn(this.path), await listedIn(previous)];
    const ours = [...last.map((name) => join(this.path, name)), ...older.map((name) => join(previous, name))];
    const lost = reading.find((path) => ours.includes(path));
    if (lost !== undefined) {
      throw new RunError('INVALID_OPTION', "It is one of the working folder's own files, which this run replaces.", {
        dataset: lost,
        hint: 'Copy it elsewhere, or use another working folder.',
      });
    }
    await checkAreFree(this.path, names, last);
    await checkAreFree(previous, last, older);
    if (last.length > 0) {
      for (const name of older) await rm(join(previous, name), { force: true });
      await list(previous, last);
      for (const name of last) await rename(join(this.path, name), join(previous, name)).catch(unlessMissing);
    }
    await list(this.path, names);
  }

  /** A second name for a checkpoint's file, which takes no more room. */
  show(file: string, name: string): Promise<void> {
    return link(file, join(this.path, name));
  }
}
