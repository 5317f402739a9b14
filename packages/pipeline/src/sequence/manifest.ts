import { lstat, mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { RunError } from '@decant/core';
import { inNameOrder, syncToDisk, unlessMissing } from '@decant/io';
import { isCheckpointName, UNFINISHED } from './checkpoint-name.ts';

export const RECORDS = '.decant';

const VERSION = 1;

/** Marks a folder as Decant's, and says what made it. */
export interface Manifest {
  readonly pipeline: string;
  readonly task: string;
  readonly isPhase: boolean;
  /** These three are hashes. `outputs` is set once the task has succeeded. */
  readonly recipe: string;
  readonly inputs: string;
  readonly outputs?: string;
}

/** A folder that Decant made for a task, finished or not. */
export interface Made {
  readonly path: string;
  readonly manifest: Manifest;
}

export function isFinished({ path }: Made): boolean {
  return !basename(path).startsWith(UNFINISHED);
}

/** It bears its folder's name, so that a copy which the user keeps under another name is not taken for Decant's. */
function manifestPath(folder: string, name = basename(folder)): string {
  return join(folder, RECORDS, `${name.slice(name.indexOf('step_'))}.json`);
}

export async function writeManifest(folder: string, manifest: Manifest, name?: string): Promise<void> {
  const path = manifestPath(folder, name);
  await mkdir(join(folder, RECORDS), { recursive: true });
  await writeFile(`${path}.new`, `${JSON.stringify({ version: VERSION, ...manifest }, null, 2)}\n`);
  await syncToDisk(`${path}.new`);
  await rename(`${path}.new`, path);
}

async function readManifest(folder: string): Promise<Manifest | undefined> {
  if (!(await lstat(folder)).isDirectory()) return undefined;
  const path = manifestPath(folder);
  const text = await readFile(path, 'utf8').catch(unlessMissing);
  if (text === undefined) return undefined;
  const hint = `To start afresh, delete ${folder}.`;
  let stored: (Manifest & { version: unknown }) | null;
  try {
    stored = JSON.parse(text);
  } catch (cause) {
    throw new RunError('INVALID_STATE', 'The manifest is damaged.', { dataset: path, hint, cause });
  }
  if (stored?.version === VERSION) return stored;
  throw new RunError('UNSUPPORTED', 'Another version of Decant made this checkpoint.', { dataset: path, hint });
}

/** The folders that Decant made in this one, in order. A link is never among them. */
export async function madeIn(folder: string): Promise<Made[]> {
  const names = (await readdir(folder).catch(unlessMissing)) ?? [];
  const made: Made[] = [];
  for (const name of inNameOrder(names.filter(isCheckpointName))) {
    const path = join(folder, name);
    const manifest = await readManifest(path);
    if (manifest) made.push({ path, manifest });
  }
  return made;
}
