// A commit leaves files that no descriptor names: new ones if it fails, and old ones if it succeeds. It lists both
// kinds first, so that whichever turn out spare are removed, by itself or else by the next commit.
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { rethrowPlainly, unlessMissing } from '@decant/io';
import { pathsOf } from './descriptor.ts';
import type { Package } from './package.ts';

const VERSION = 1;

/** Use it only under the package's lock. */
export class SpareFiles {
  readonly #folder: string;
  readonly #list: string;
  readonly #currentPackage: () => Promise<Package>;

  constructor(descriptorPath: string, currentPackage: () => Promise<Package>) {
    this.#folder = dirname(descriptorPath);
    this.#list = join(this.#folder, `.decant-spare-${VERSION}-${basename(descriptorPath)}.txt`);
    this.#currentPackage = currentPackage;
  }

  async note(paths: readonly string[]): Promise<void> {
    await writeFile(this.#list, paths.map((path) => `${path}\0`).join('')).catch(rethrowPlainly);
  }

  async remove(): Promise<void> {
    const listed = await stat(this.#list).catch(unlessMissing);
    if (!listed) return;
    const pack = await this.#currentPackage();
    const used = pack.descriptor.resources.flatMap(pathsOf).map((path) => posix.normalize(path));
    // What follows the last mark was cut short.
    for (const path of (await readFile(this.#list, 'utf8')).split('\0').slice(0, -1)) {
      if (used.includes(posix.normalize(path)) || !(await pack.has(path).catch(() => false))) continue;
      // A file that is newer than the list has been put there by someone else.
      const file = join(this.#folder, path);
      if ((await stat(file)).mtimeMs <= listed.mtimeMs) await rm(file);
    }
    await rm(this.#list);
  }
}
