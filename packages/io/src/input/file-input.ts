import type { Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { RunError } from '@decant/core';
import { isSameFile } from '../file-stamp.ts';
import { rethrowPlainly } from '../system-error.ts';
import { CHUNK_BYTES, type Input, type StoredFile } from './input.ts';

/** Chunks begin this small and double, since many readings want only the first rows. */
const FIRST_BYTES = 32 * 1024;

/** It doesn't depend on where the reading began, so one that another thread takes over gives the same batches. */
function endOfChunk(offset: number): number {
  if (offset >= CHUNK_BYTES) return offset - (offset % CHUNK_BYTES) + CHUNK_BYTES;
  return Math.max(FIRST_BYTES, 2 ** (32 - Math.clz32(offset)));
}

/** A regular file. It is open only while it is being read, and every reading must find it as it first was. */
export class FileInput implements Input {
  readonly name: string;
  readonly size: number;
  readonly stats: Stats;

  constructor(path: string, stats: Stats) {
    this.name = path;
    this.size = stats.size;
    this.stats = stats;
  }

  get file(): StoredFile {
    return { path: this.name, stats: this.stats };
  }

  async *chunks(start = 0, end = this.size): AsyncGenerator<Buffer> {
    const last = Math.min(end, this.size);
    const file = await open(this.name).catch(rethrowPlainly);
    try {
      // One read runs ahead, on another thread, while the caller works on the last.
      let reading = this.#read(file, start, last);
      if (start >= last) await reading;
      for (let at = start; at < last; ) {
        const chunk = await reading;
        if (chunk.length === 0) break;
        at += chunk.length;
        if (at < last) reading = this.#read(file, at, last);
        yield chunk;
      }
    } finally {
      await file.close();
    }
  }

  #read(file: FileHandle, at: number, last: number): Promise<Buffer> {
    const buffer = Buffer.allocUnsafeSlow(Math.max(0, Math.min(endOfChunk(at), last) - at));
    const reading = file.read(buffer, 0, buffer.length, at).then(async ({ bytesRead }) => {
      // Checked after each read, so that no byte of another version is ever passed on.
      await this.#checkUnchanged(file);
      return buffer.subarray(0, bytesRead);
    }, rethrowPlainly);
    // A reader that stops early never collects the read ahead.
    reading.catch(() => {});
    return reading;
  }

  async #checkUnchanged(file: FileHandle): Promise<void> {
    if (isSameFile(this.stats, await file.stat())) return;
    throw new RunError('CHANGED_MEANWHILE', 'The file changed while it was being read.', {
      dataset: this.name,
      hint: 'Run again once it is complete, or pipe it in.',
    });
  }
}
