import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, openSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { parseJson, Turns } from '@decant/core';
import { rethrowPlainly } from '@decant/io';
import { HttpError } from '../http/route.ts';
import { save } from './save.ts';
import type { ArchivedFile, Extraction } from './shapes.ts';
import { sizeText } from './size-text.ts';

/** The state folder may be one that had an `archive` already, whose files are not ours to remove. */
const OWN_NAME = /^([\da-f]{64}|[\da-f-]{36}\.json|tmp_[\da-f-]{36})$/;

export function extractionName(resource: string): string {
  return `${resource}.json`;
}

/** A new name must be on the disk before the row that refers to it. */
function syncFolder(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * A folder of bounded size, with files named by their hashes, and their extractions. Its changes are synchronous, so
 * that nothing comes between one and the row that records it.
 */
export class Archive {
  readonly #folder: string;
  readonly #limit: number;
  readonly #sizes = new Map<string, number>();
  readonly #turns = new Turns();
  /** Counts the uploads that are still arriving. */
  #usedBytes = 0;

  /** Any of its files but the `wanted` ones is left from a crash, and is removed. */
  constructor(folder: string, limit: number, wanted: ReadonlySet<string>) {
    this.#folder = folder;
    this.#limit = limit;
    for (const name of readdirSync(folder)) {
      if (wanted.has(name)) this.#count(name, statSync(this.pathOf(name)).size);
      else if (OWN_NAME.test(name)) this.remove(name);
    }
  }

  pathOf(name: string): string {
    return join(this.#folder, name);
  }

  async extractionOf(resource: string): Promise<Extraction> {
    const text = await readFile(this.pathOf(extractionName(resource)), 'utf8').catch(rethrowPlainly);
    return parseJson(text) as unknown as Extraction;
  }

  checkRoom(bytes: number): void {
    if (this.#usedBytes + bytes <= this.#limit) return;
    throw new HttpError(507, 'STORE_FAILED', `The archive would pass its limit of ${sizeText(this.#limit)}.`, {
      hint: 'Delete some resources, or raise --max-archive.',
    });
  }

  /** Stores an upload under its hash, and calls `record` in the same turn. */
  async receive<T>(
    chunks: AsyncIterable<Uint8Array>,
    record: (file: Pick<ArchivedFile, 'hash' | 'size'>) => T,
  ): Promise<T> {
    const name = `tmp_${randomUUID()}`;
    try {
      const file = await save(chunks, this.pathOf(name), (size) => this.#reserve(name, size));
      return await this.#turns.take(async () => {
        // Each waits for the disk, so other requests are let in between them.
        await setImmediate();
        this.#count(name, 0);
        this.keep(this.pathOf(name), file.hash);
        return record(file);
      });
    } finally {
      this.#count(name, 0);
      await rm(this.pathOf(name), { force: true });
    }
  }

  /** Moves a file in, unless the same content is there. */
  keep(path: string, hash: string): void {
    if (!this.#sizes.has(hash)) this.replace(path, hash);
  }

  replace(path: string, name: string): void {
    this.#reserve(name, statSync(path).size);
    try {
      renameSync(path, this.pathOf(name));
    } catch (error) {
      this.remove(name);
      throw error;
    }
    syncFolder(this.#folder);
  }

  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
    this.#count(name, 0);
  }

  #reserve(name: string, size: number): void {
    this.checkRoom(size - (this.#sizes.get(name) ?? 0));
    this.#count(name, size);
  }

  #count(name: string, size: number): void {
    this.#usedBytes += size - (this.#sizes.get(name) ?? 0);
    if (size > 0) this.#sizes.set(name, size);
    else this.#sizes.delete(name);
  }
}
