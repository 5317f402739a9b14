import { counted } from '@decant/core';
import type { LogEntry } from '@decant/pipeline';
import { entryOf } from '../own-log.ts';
import type { Conceal } from '../secrets.ts';

const FIRST_ENTRIES = 5000;
const LAST_ENTRIES = 100;
const LONGEST_MESSAGE = 4000;
const BATCH_MS = 200;

/** Passes a job's log on in batches, without secrets. Of a long one it keeps the start and the end. */
export class JobLog {
  readonly #conceal: Conceal;
  readonly #deliver: (entries: readonly LogEntry[]) => void;
  readonly #last: LogEntry[] = [];
  #batch: LogEntry[] = [];
  #count = 0;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(conceal: Conceal, deliver: (entries: readonly LogEntry[]) => void) {
    this.#conceal = conceal;
    this.#deliver = deliver;
  }

  readonly add = (entry: LogEntry): void => {
    if (this.#isClosed || entry.level === 'debug') return;
    if (++this.#count <= FIRST_ENTRIES) {
      this.#batch.push(entry);
      this.#timer ??= setTimeout(() => this.#flush(), BATCH_MS);
    } else if (this.#last.push(entry) > LAST_ENTRIES) this.#last.shift();
  };

  close(): void {
    const leftOut = this.#count - FIRST_ENTRIES - LAST_ENTRIES;
    if (leftOut > 0) this.#batch.push(entryOf('warn', `The log leaves out ${counted(leftOut, 'line')} here.`));
    this.#batch.push(...this.#last);
    this.#isClosed = true;
    this.#flush();
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const entries = this.#batch.map((entry) => {
      // With room to spare, so that a secret across the cut is still recognised.
      const message = this.#conceal(entry.message.slice(0, 4 * LONGEST_MESSAGE));
      return {
        ...entry,
        message: message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message,
      };
    });
    this.#batch = [];
    if (entries.length > 0) this.#deliver(entries);
  }
}
