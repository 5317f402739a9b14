import { setImmediate } from 'node:timers/promises';
import { RunError, Spool, throwIfAborted } from '@decant/core';
import type { Entry } from './entries.ts';

/** What every step that goes by a key takes. */
export interface MemoryOptions {
  /** The bytes of keys, groups or rows that are held to look up, past which they go to a temporary file: 32 MiB by default, 1 GiB at most. */
  memory?: number;
}

const DEFAULT_MEMORY = 32 << 20;
/** Offsets into a buffer are 32-bit numbers. */
const MOST_MEMORY = 1 << 30;
const SPOOL_MEMORY = 1 << 20;
const BYTES_BETWEEN_PAUSES = 8 << 20;
/** What handling any entry costs, as a number of bytes. */
const BYTES_PER_ENTRY = 256;

export function memoryOf({ memory = DEFAULT_MEMORY }: MemoryOptions): number {
  if (Number.isInteger(memory) && memory > 0 && memory <= MOST_MEMORY) return memory;
  throw new RunError('INVALID_OPTION', `memory must be a number of bytes from 1 to ${MOST_MEMORY}, not ${memory}.`);
}

/** What one run of a step may hold, and the temporary files that it has. */
export class Workspace {
  readonly memory: number;
  readonly signal: AbortSignal | undefined;
  readonly #spools = new Set<Spool>();
  #work = 0;

  constructor(memory: number, signal?: AbortSignal) {
    this.memory = memory;
    this.signal = signal;
  }

  spool(): Spool {
    // What comes here has been found too large for memory already.
    const spool = new Spool(SPOOL_MEMORY);
    this.#spools.add(spool);
    return spool;
  }

  free(spool: Spool): void {
    this.#spools.delete(spool);
    spool.close();
  }

  /** Counts one entry of a long loop, and says when it is time to `pause`. */
  tick({ key, value }: Entry): boolean {
    this.#work += key.length + value.length + BYTES_PER_ENTRY;
    return this.#work >= BYTES_BETWEEN_PAUSES;
  }

  /** Lets other steps run, and Ctrl-C be heard. */
  async pause(): Promise<void> {
    this.#work = 0;
    await setImmediate();
    throwIfAborted(this.signal);
  }

  close(): void {
    for (const spool of this.#spools) this.free(spool);
  }
}
