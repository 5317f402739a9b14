import { randomBytes } from 'node:crypto';
import { chmod, link, mkdir, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { alreadyExists } from '@decant/core';
import {
  filePlace,
  type Input,
  type Output,
  type Place,
  publish,
  realPathOf,
  rethrowPlainly,
  temporaryPathBeside,
  unlessMissing,
  whileLocked,
} from '@decant/io';
import { bytesOfDescriptor, type Descriptor } from './descriptor.ts';
import type { Revision } from './editor.ts';
import type { SpareFiles } from './spare-files.ts';

/** Not the descriptor's name, which is locked again for each swap of that file. */
const LOCK = '.package';

/**
 * A new version of a package's folder. The descriptor is the only file that is swapped while it counts, so at every
 * moment the package is wholly old or wholly new. New rows for an old file go under a stand-in name, and take the old
 * name only once the descriptor no longer uses it.
 */
export class FolderOutput implements Output {
  readonly #folder: string;
  readonly #place: Place;
  readonly #madeFolders: string[] = [];
  readonly #files = new Map<string, Output>();
  readonly #spare: SpareFiles;
  /** By the path that each stands in for. */
  readonly #standIns = new Map<string, string>();
  #descriptor: Output | undefined;
  #revision: Revision | undefined;
  #saving = Promise.resolve();
  #isAborted = false;

  private constructor(place: Place, spare: SpareFiles) {
    this.#folder = resolve(dirname(place.name));
    this.#place = place;
    this.#spare = spare;
  }

  /** `place` is the descriptor's. */
  static async open(place: Place, spare: SpareFiles, mode: 'create' | 'replace', basis?: Input): Promise<FolderOutput> {
    const output = new FolderOutput(place, spare);
    try {
      await output.#makeFolder(output.#folder);
      output.#descriptor = await place.output(mode, basis);
      return output;
    } catch (error) {
      await output.abort();
      throw error;
    }
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.#descriptor?.write(bytes);
  }

  save(revision: Revision): Promise<void> {
    this.#saving = this.#save(revision);
    return this.#saving;
  }

  async prepare(): Promise<void> {
    for (const output of this.#files.values()) await output.prepare();
    await this.#descriptor?.prepare();
  }

  commit(): Promise<void> {
    return whileLocked(join(this.#folder, LOCK), async () => {
      await this.#spare.remove().catch(rethrowPlainly);
      try {
        await this.#publish();
      } finally {
        await this.#spare.remove().catch(() => {});
      }
    });
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    await this.#saving.catch(() => {});
    for (const output of [...this.#files.values(), this.#descriptor]) await output?.abort();
    for (const folder of this.#madeFolders.toReversed()) await rmdir(folder).catch(() => {});
  }

  async #save(revision: Revision): Promise<void> {
    this.#revision = revision;
    for (const [path, content] of revision.written) {
      if (this.#isAborted) return;
      if (await this.#has(path))
        this.#standIns.set(path, path.replace(/\.csv$/, `-${randomBytes(6).toString('hex')}.csv`));
      const landing = this.#standIns.get(path) ?? path;
      const file = join(this.#folder, landing);
      await this.#makeFolder(dirname(file));
      const output = await (await filePlace(file)).output('create');
      this.#files.set(landing, output);
      for (const chunk of content) if (!this.#isAborted) await output.write(chunk);
    }
    const resources = revision.descriptor.resources.map((resource) => {
      const standIn = typeof resource.path === 'string' && this.#standIns.get(resource.path);
      return standIn ? { ...resource, path: standIn } : resource;
    });
    await this.write(bytesOfDescriptor({ ...revision.descriptor, resources }));
  }

  async #publish(): Promise<void> {
    const { descriptor, removed = [] } = this.#revision ?? {};
    for (const path of this.#files.keys()) if (await this.#has(path)) throw alreadyExists();
    await this.#spare.note([...this.#files.keys(), ...this.#standIns.keys(), ...removed]);
    for (const output of this.#files.values()) await output.commit();
    await this.#descriptor?.commit();
    // The new version has landed, and is complete without this.
    if (descriptor && this.#standIns.size > 0) await this.#restoreNames(descriptor).catch(() => {});
  }

  async #has(path: string): Promise<boolean> {
    return (await stat(join(this.#folder, path)).catch(unlessMissing)) !== undefined;
  }

  async #makeFolder(folder: string): Promise<void> {
    if (await stat(folder).catch(unlessMissing)) return;
    await this.#makeFolder(dirname(folder));
    await mkdir(folder, { recursive: true }).catch(rethrowPlainly);
    this.#madeFolders.push(folder);
  }

  async #restoreNames(descriptor: Descriptor): Promise<void> {
    const output = await this.#place.output('replace', await this.#place.input());
    try {
      for (const [path, standIn] of this.#standIns) {
        const file = await realPathOf(join(this.#folder, path));
        const temporary = await temporaryPathBeside(file);
        await chmod(join(this.#folder, standIn), (await stat(file)).mode);
        await link(join(this.#folder, standIn), temporary);
        await publish(temporary, file, { replace: true }).finally(() => rm(temporary, { force: true }));
      }
      await output.write(bytesOfDescriptor(descriptor));
      await output.prepare();
      await output.commit();
    } catch (error) {
      await output.abort();
      throw error;
    }
  }
}
