import { appendFileSync, writeFileSync } from 'node:fs';
import { placeText, printable } from '@decant/core';
import type { RowEvent } from '../graph/faults.ts';

export const EVENTS_FILE = 'errors_and_warnings.txt';

const WORDS = { error: 'ERROR', warning: 'WARNING', dropped: 'DROPPED' };
const MOST_HELD = 1 << 16;

/** One phase's part of the errors and warnings: its name, and a line for each. */
export class EventFile {
  readonly path: string;
  #held = '';

  constructor(path: string, phase: string) {
    this.path = path;
    writeFileSync(path, `\nPhase ${phase}\n`);
  }

  add({ kind, message, ...place }: RowEvent): void {
    this.addLine(kind, `${placeText({ ...place, phase: undefined })}: ${message}`);
  }

  addLine(kind: RowEvent['kind'], text: string): void {
    this.#held += `${WORDS[kind]} ${printable(text)}\n`;
    if (this.#held.length > MOST_HELD) this.flush();
  }

  flush(): void {
    appendFileSync(this.path, this.#held);
    this.#held = '';
  }
}
