import { randomBytes } from 'node:crypto';
import { chmod, link, mkdir, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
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
} from '@decant/io';
import { bytesOfDescriptor, type Descriptor } from './descriptor.ts';
import type { Revision } from './editor.ts';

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
  readonly #published: string[] = [];
  /** By the path that each stands in for. */
  readonly #standIns = new Map<string, string>();
  #descriptor: Output | undefined;
  #revision: Revision | undefined;

  private constructor(folder: string, place: Place) {
    this.#folder = resolve(folder);
    this.#place = place;
  }

  static async open(folder: string, place: Place, mode: 'create' | 'replace', basis?: Input): Promise<FolderOutput> {
    const output = new FolderOutput(folder, place);
    await output.#makeFolder(output.#folder);
    output.#descriptor = await place.output(mode, basis);
    return output;
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.#descriptor?.write(bytes);
  }

  async save(revision: Revision): Promise<void> {
    this.#revision = revision;
    for (const [path, content] of revision.written) {
      const exists = await stat(join(this.#folder, path)).catch(unlessMissing);
      if (exists) this.#standIns.set(path, path.replace(/\.csv$/, `-${randomBytes(6).toString('hex')}.csv`));
      const file = join(this.#folder, this.#standIns.get(path) ?? path);
      await this.#makeFolder(dirname(file));
      const output = await (await filePlace(file)).output('create');
      this.#files.set(file, output);
      for (const chunk of content) await output.write(chunk);
    }
    const resources = revision.descriptor.resources.map((resource) => {
      const standIn = typeof resource.path === 'string' && this.#standIns.get(resource.path);
      return standIn ? { ...resource, path: standIn } : resource;
    });
    await this.write(bytesOfDescriptor({ ...revision.descriptor, resources }));
  }

  async prepare(): Promise<void> {
    for (const output of this.#files.values()) await output.prepare();
    await this.#descriptor?.prepare();
  }

  async commit(): Promise<void> {
    for (const [file, output] of this.#files) {
      await output.commit();
      this.#published.push(file);
    }
    await this.#descriptor?.commit();
    this.#published.length = 0;
    // The new version has landed, and is complete without any of what follows.
    if (this.#revision) await this.#tidy(this.#revision).catch(() => {});
  }

  async abort(): Promise<void> {
    for (const output of [...this.#files.values(), this.#descriptor]) await output?.abort();
    for (const file of this.#published) await rm(file, { force: true });
    for (const folder of this.#madeFolders.toReversed()) await rmdir(folder).catch(() => {});
  }

  async #makeFolder(folder: string): Promise<void> {
    if (await stat(folder).catch(unlessMissing)) return;
    await this.#makeFolder(dirname(folder));
    await mkdir(folder, { recursive: true }).catch(rethrowPlainly);
    this.#madeFolders.push(folder);
  }

  async #tidy({ descriptor, removed }: Revision): Promise<void> {
    if (this.#standIns.size > 0) await this.#restoreNames(descriptor);
    for (const path of [...removed, ...this.#standIns.values()]) await rm(join(this.#folder, path), { force: true });
  }

  async #restoreNames(descriptor: Descriptor): Promise<void> {
    const output = await this.#place.output('replace', await this.#place.input());
    try {
      for (const [path, standIn] of this.#standIns) {
        const file = await realPathOf(join(this.#folder, path));
        const temporary = await temporaryPathBeside(file);
        await chmod(join(this.#folder, standIn), (await stat(file)).mode);
        await link(join(this.#folder, standIn), temporary);
        await publish(temporary, file, { replace: true });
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
