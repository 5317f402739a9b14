import { lstat, mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { inNameOrder, unlessMissing } from '@decant/io';
import { isCheckpointName, UNFINISHED } from './checkpoint-name.ts';
import { readVersioned, writeVersioned } from './versioned-file.ts';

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
  await mkdir(join(folder, RECORDS), { recursive: true });
  await writeVersioned(manifestPath(folder, name), VERSION, manifest);
}

async function readManifest(folder: string): Promise<Manifest | undefined> {
  if (!(await lstat(folder)).isDirectory()) return undefined;
  return readVersioned(manifestPath(folder), VERSION, {
    damaged: 'The manifest is damaged.',
    otherVersion: 'Another version of Decant made this checkpoint.',
    hint: `To start afresh, delete ${folder}.`,
  });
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
