import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RunError } from '../errors.ts';
import { temporaryFileFailed } from '../no-room.ts';

const MEMORY_BYTES = 8 << 20;
const LENGTH_BYTES = 4;

const forgotten = new FinalizationRegistry<number>(closeSync);

/**
 * Gives the next chunk, or nothing when it has caught up. It also sees chunks added later. `allocate` lets a caller
 * that is done with one chunk reuse its memory for the next.
 */
export type SpoolReader = (allocate?: (length: number) => Buffer) => Buffer | undefined;

/** Keeps chunks for reading again: the first few megabytes in memory, and the rest in a temporary file. */
export class Spool {
  readonly #mostInMemory: number;
  readonly #memory: Buffer[] = [];
  #memoryBytes = 0;
  #file: number | undefined;
  #fileBytes = 0;
  #isClosed = false;

  constructor(mostInMemory = MEMORY_BYTES) {
    this.#mostInMemory = mostInMemory;
  }

  add(chunk: Uint8Array): void {
    this.#checkOpen();
    if (this.#memoryBytes < this.#mostInMemory) {
      this.#memory.push(Buffer.from(chunk));
      this.#memoryBytes += chunk.length + 128;
      return;
    }
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32LE(chunk.length);
    try {
      this.#write(length);
      this.#write(chunk);
    } catch (error) {
      throw temporaryFileFailed(error);
    }
  }

  reader(firstIndex = 0, firstOffset = 0): SpoolReader {
    let index = firstIndex;
    let offset = firstOffset;
    return (allocate = Buffer.allocUnsafe) => {
      this.#checkOpen();
      if (index < this.#memory.length) return this.#memory[index++];
      if (offset === this.#fileBytes) return undefined;
      const chunk = this.#read(
        offset + LENGTH_BYTES,
        allocate(this.#read(offset, Buffer.allocUnsafe(LENGTH_BYTES)).readUInt32LE()),
      );
      offset += LENGTH_BYTES + chunk.length;
      return chunk;
    };
  }

  /** Gives the function that makes readers which start at the next chunk to be added. */
  mark(): () => SpoolReader {
    const [index, offset] = [this.#memory.length, this.#fileBytes];
    return () => this.reader(index, offset);
  }

  close(): void {
    if (this.#file !== undefined && !this.#isClosed) closeSync(this.#file);
    forgotten.unregister(this);
    this.#memory.length = 0;
    this.#isClosed = true;
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new RunError('INVALID_STATE', 'The stream has been closed, and its data is gone.');
  }

  #openFile(): number {
    if (this.#file === undefined) {
      const path = join(tmpdir(), `decant-${crypto.randomUUID()}`);
      this.#file = openSync(path, 'wx+', 0o600);
      // With no name, the file can't outlive the process, however that ends.
      unlinkSync(path);
      forgotten.register(this, this.#file, this);
    }
    return this.#file;
  }

  #write(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.#openFile(), bytes, done, bytes.length - done, this.#fileBytes + done);
    }
    this.#fileBytes += bytes.length;
  }

  #read(offset: number, bytes: Buffer): Buffer {
    readSync(this.#openFile(), bytes, 0, bytes.length, offset);
    return bytes;
  }
}
