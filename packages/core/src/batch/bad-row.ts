import { DataError, type Place } from '../errors.ts';

/** Where a batch's rows came from, and what its positions count. */
export interface Origin {
  /** Set where a source has several, as a glob does. */
  readonly dataset?: string;
  readonly unit: 'line' | 'row';
  /** Set where rows of several origins are mixed. Positions then count on through them: each begins `after` the last. */
  readonly parts?: readonly { readonly origin: Origin; readonly after: number }[];
}

/** A row that could not be read or written. */
export interface BadRow {
  /** Its line or row in the source. */
  readonly position: number;
  /** What is wrong with it. */
  readonly reason: string;
  /** The option that would make it good, if there is one. */
  readonly hint?: string;
  /** The field at fault, unless the whole row is. */
  readonly field?: string;
  /** That field's value, as text. */
  readonly value?: string;
  /** The row as the source had it: its text, or its cells as a JSON object. */
  readonly content: string;
}

/** A cell that makes its row bad. `row` is an index into the batch. */
export interface BadCell extends Omit<BadRow, 'position' | 'content'> {
  readonly row: number;
  readonly field: string;
}

/** The one origin that a row has, and its position there. */
export function traceRow(origin: Origin, position: number): Origin & { readonly position: number } {
  const part = origin.parts?.findLast(({ after }) => after < position);
  return part ? traceRow(part.origin, position - part.after) : { ...origin, position };
}

export function placeOf(origin: Origin, position: number): Place {
  const row = traceRow(origin, position);
  return { dataset: row.dataset, [row.unit]: row.position };
}

export function badRowError(
  origin: Origin,
  { position, reason, hint, field, value }: BadRow,
  canReject = true,
): DataError {
  return new DataError(field === undefined ? 'BAD_ROW' : 'BAD_VALUE', reason, {
    ...placeOf(origin, position),
    field,
    value,
    hint:
      [hint, canReject && 'To set bad rows aside and copy the rest, use --rejects FILE.'].filter(Boolean).join(' ') ||
      undefined,
  });
}

export function byPosition(a: BadRow, b: BadRow): number {
  return a.position - b.position;
}
