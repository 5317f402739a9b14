// The small JSON files of a working folder, each marked with the version of its format.
import { readFile, rename, writeFile } from 'node:fs/promises';
import { RunError } from '@decant/core';
import { syncToDisk, unlessMissing } from '@decant/io';

/** What to say of a file that can't be used. */
export interface Refusals {
  readonly damaged: string;
  readonly otherVersion: string;
  readonly hint: string;
}

/** It appears whole or not at all. */
export async function writeVersioned(path: string, version: number, content: object): Promise<void> {
  await writeFile(`${path}.new`, `${JSON.stringify({ version, ...content }, null, 2)}\n`);
  await syncToDisk(`${path}.new`);
  await rename(`${path}.new`, path);
}

/** Nothing, if there is no such file. */
export async function readVersioned<Content>(
  path: string,
  version: number,
  { damaged, otherVersion, hint }: Refusals,
): Promise<Content | undefined> {
  const text = await readFile(path, 'utf8').catch(unlessMissing);
  if (text === undefined) return undefined;
  let content: (Content & { version?: unknown }) | null;
  try {
    content = JSON.parse(text);
  } catch (cause) {
    throw new RunError('INVALID_STATE', damaged, { dataset: path, hint, cause });
  }
  if (content?.version === version) return content;
  throw new RunError('UNSUPPORTED', otherVersion, { dataset: path, hint });
}
