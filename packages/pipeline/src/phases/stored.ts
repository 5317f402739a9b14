// The small JSON files that phases keep beside their data.
import { readFile, writeFile } from 'node:fs/promises';
import { RunError } from '@decant/core';
import { syncToDisk, unlessMissing } from '@decant/io';

const VERSION = 1;

export async function store(path: string, content: object): Promise<void> {
  await writeFile(path, `${JSON.stringify({ version: VERSION, ...content }, null, 2)}\n`);
  await syncToDisk(path);
}

/** Nothing, if there is no such file. */
export async function stored<Content>(path: string): Promise<Content | undefined> {
  const text = await readFile(path, 'utf8').catch(unlessMissing);
  if (text === undefined) return undefined;
  const hint = 'To start afresh, delete the working folder.';
  let content: (Content & { version?: unknown }) | null;
  try {
    content = JSON.parse(text);
  } catch (cause) {
    throw new RunError('INVALID_STATE', 'The file is damaged.', { dataset: path, hint, cause });
  }
  if (content?.version === VERSION) return content;
  throw new RunError('UNSUPPORTED', 'Another version of Decant wrote the file.', { dataset: path, hint });
}
