import { setImmediate } from 'node:timers/promises';
import { RunError, Spool, throwIfAborted } from '@decant/core';

export interface MemoryOptions {
  /** The bytes of rows or keys that are held before they go to a temporary file: 32 MiB by default, 1 GiB at most. */
  memory?: number;
}

const DEFAULT_MEMORY = 32 << 20;
/** Offsets into a buffer are 32-bit numbers. */
const MOST_MEMORY = 1 << 30;
const WORK_BETWEEN_PAUSES = 1 << 15;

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
    const spool = new Spool();
    this.#spools.add(spool);
    return spool;
  }

  free(spool: Spool): void {
    this.#spools.delete(spool);
    spool.close();
  }

  /** Counts one entry of a long loop, and says when it is time to `pause`. */
  tick(): boolean {
    return ++this.#work % WORK_BETWEEN_PAUSES === 0;
  }

  /** Lets other steps run, and Ctrl-C be heard. */
  async pause(): Promise<void> {
    await setImmediate();
    throwIfAborted(this.signal);
  }

  close(): void {
    for (const spool of this.#spools) this.free(spool);
  }
}
