import { readdir } from 'node:fs/promises';
import { type Batch, primaryKeyOf, textOf } from '@decant/core';
import { unlessMissing } from '@decant/io';

export interface Listing {
  /** In the order of their numbers: record_2 comes before record_10. */
  readonly records: readonly string[];
  readonly otherFiles: readonly string[];
  readonly folders: readonly string[];
}

const RECORD_FILE = /^[^.].*\.ya?ml$/is;
const NUMBERED = /^record_(\d{1,15})\.ya?ml$/i;
const LONGEST_NAME = 255;

export async function listFolder(folder: string): Promise<Listing | undefined> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(unlessMissing);
  if (!entries) return undefined;
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  return {
    records: files.filter((name) => RECORD_FILE.test(name)).sort(new Intl.Collator('en', { numeric: true }).compare),
    otherFiles: files.filter((name) => !RECORD_FILE.test(name)),
    folders: entries.filter((entry) => entry.isDirectory()).map(({ name }) => name),
  };
}

export function nextNumber(records: readonly string[]): number {
  return records.reduce((next, name) => Math.max(next, Number(NUMBERED.exec(name)?.[1] ?? -1) + 1), 0);
}

/** Whatever could lead out of the folder, hide the file or blur two parts of a key is percent-encoded. */
function safePart(text: string): string {
  const encoded = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '%$&');
  return text.replace(/^\.|[^\p{L}\p{N}_.@ -]/gu, encoded) || '%';
}

/** The names of a batch's files, if it has a key to name them by. One that would be too long is left undefined. */
export function namesByKey(batch: Batch): (string | undefined)[] | undefined {
  const key = primaryKeyOf(batch.fields).map((name) => batch.column(name).values());
  if (key.length === 0) return undefined;
  return Array.from({ length: batch.length }, (_, row) => {
    const name = `${key.map((values) => safePart(textOf(values[row] ?? ''))).join(',')}.yml`;
    return Buffer.byteLength(name) <= LONGEST_NAME ? name : undefined;
  });
}
