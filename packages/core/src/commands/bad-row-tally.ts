import { type BadRow, placeOf } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import type { Place } from '../errors.ts';
import type { Notice } from '../notice.ts';
import { counted } from '../wording.ts';

const MOST_EXAMPLES = 10;

/** A row that could not be read, and why. */
export interface BadRowExample extends Place {
  readonly reason: string;
  readonly hint?: string;
}

/** The rows that could not be read: how many, and where the first few are. */
export interface BadRowSummary {
  readonly count: number;
  readonly examples: readonly BadRowExample[];
}

/** Counts and locates bad rows, for commands that carry on past them. */
export class BadRowTally {
  #count = 0;
  readonly #examples: BadRowExample[] = [];

  add({ badRows, origin }: Batch): void {
    this.#count += badRows.length;
    const exampleOf = ({ position, content: _, ...fault }: BadRow): BadRowExample => ({
      ...placeOf(origin, position),
      ...fault,
    });
    this.#examples.push(...badRows.slice(0, MOST_EXAMPLES - this.#examples.length).map(exampleOf));
  }

  /** Takes in the bad rows of a later part of the input. */
  merge({ count, examples }: BadRowSummary): void {
    this.#count += count;
    this.#examples.push(...examples.slice(0, MOST_EXAMPLES - this.#examples.length));
  }

  get summary(): BadRowSummary {
    return { count: this.#count, examples: this.#examples };
  }

  get notices(): Notice[] {
    const [first] = this.#examples;
    if (!first) return [];
    const place = first.line === undefined ? `row ${first.row}` : `line ${first.line}`;
    const message = `${counted(this.#count, 'row')} could not be read, and would stop a copy. The first is at ${place}: ${first.reason}`;
    const lines = this.#examples.map(({ line, row }) => line ?? row ?? 0);
    return [{ code: 'BAD_ROWS', message: first.hint ? `${message} ${first.hint}` : message, lines }];
  }
}
