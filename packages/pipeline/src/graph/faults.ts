import { type Batch, badRowError, DataError, DecantError, messageOf, type Place, RunError } from '@decant/core';

export const ERROR_POLICIES = ['collect', 'warn', 'drop', 'stop'] as const;

/**
 * What becomes of a row that fails. `collect` leaves it out, goes on to find the others, and then fails. `warn` keeps it
 * as it was before the step. `drop` leaves it out. `stop` fails at once.
 */
export type ErrorPolicy = (typeof ERROR_POLICIES)[number];

/** An error, a warning or a dropped row. Its place is that of the row in the pipeline's source. */
export interface RowEvent extends Place {
  readonly kind: 'error' | 'warning' | 'dropped';
  readonly step: string;
  readonly message: string;
}

/** No policy covers these: they are mistakes in the program or its surroundings, and would fail every row. */
function isFatal(error: unknown): boolean {
  return error instanceof RunError || error instanceof ReferenceError;
}

/** Applies the error policy for one step, and counts what it finds. */
export class Faults {
  readonly counts = { error: 0, warning: 0, dropped: 0 };
  readonly policy: ErrorPolicy;
  readonly #step: string;
  readonly #emit: (event: RowEvent, countSoFar: number) => void;

  constructor(step: string, policy: ErrorPolicy, emit: (event: RowEvent, countSoFar: number) => void) {
    this.#step = step;
    this.policy = policy;
    this.#emit = emit;
  }

  note(kind: RowEvent['kind'], message: string, place: Place = {}): void {
    this.#emit({ ...place, kind, step: this.#step, message }, ++this.counts[kind]);
  }

  /** One event for all the rows that a step is there to leave out. */
  summarize(message: string): void {
    this.#emit({ kind: 'dropped', step: this.#step, message }, 0);
  }

  /** Takes a row's error, and says whether the row stays. `canStay` is false for one that could not be read. */
  handle(error: unknown, place: Place, policy = this.policy, canStay = true): boolean {
    const located = locate(error, place);
    if (policy === 'stop' || isFatal(error)) throw located;
    const kind = policy === 'drop' ? 'dropped' : policy === 'warn' && canStay ? 'warning' : 'error';
    this.note(kind, [located.reason, located.hint].filter(Boolean).join(' '), located.where);
    return kind === 'warning';
  }

  /** A batch without its bad rows, once the policy has had them. */
  sift(batch: Batch): Batch {
    if (batch.badRows.length === 0) return batch;
    for (const bad of batch.badRows) this.handle(badRowError(batch.origin, bad, false), {}, this.policy, false);
    return batch.withBadRows([]);
  }
}

/** The error with a row's place, unless it has a place of its own. */
export function locate(error: unknown, place: Place): DecantError {
  if (!(error instanceof DecantError))
    return new DataError('STEP_FAILED', messageOf(error), { ...place, cause: error });
  if (error.where.dataset === undefined) Object.assign(error.where, place, { ...error.where });
  return error;
}
