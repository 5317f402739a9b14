import { isAbsolute } from 'node:path';
import { type Connection, RunError } from '@decant/core';
import { stemOf } from '../choose-format.ts';
import { readFiles } from '../input/read-files.ts';
import { realPathOf } from '../real-path.ts';
import { filePlace } from './file.ts';
import { oneTableAt } from './one-table.ts';

export function isGlob(path: string): boolean {
  return /[*?]|\[.+\]|\{.*,.*\}/.test(path);
}

/** Pads numbers, so that part-2 sorts before part-10 in every locale. */
function sortKey(path: string): string {
  return path.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
}

export function inNameOrder(paths: readonly string[]): string[] {
  const keyed = paths.map((path) => ({ path, key: `${sortKey(path)}\0${path}` }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ path }) => path);
}

export async function matchesOf(pattern: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  return glob(pattern, { absolute: isAbsolute(pattern), expandDirectories: false });
}

/** The files that match a pattern, read as one table. As a target, a name such as `out[1].csv` is just a new file. */
export async function globConnection(pattern: string): Promise<Connection> {
  const file = oneTableAt(await filePlace(pattern));
  return {
    ...file,
    datasetNames: async () => (isGlob(stemOf(pattern)) ? [] : [stemOf(pattern)]),
    async read(request) {
      const paths = await matchesOf(pattern);
      if (paths.length === 0) throw new RunError('NOT_FOUND', 'No file matches.');
      return readFiles(inNameOrder(paths), request);
    },
    includes: async (identity) => (await Promise.all((await matchesOf(pattern)).map(realPathOf))).includes(identity),
    async has(dataset) {
      if (pattern.includes('*'))
        throw new RunError('INVALID_OPTION', "A pattern can't be a target.", {
          hint: 'Name a file, or a folder with a closing /.',
        });
      return file.has(dataset);
    },
  };
}
