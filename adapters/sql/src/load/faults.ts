// The errors of a load that every database shares.
import { alreadyExists, DataError, listNames, quote, RunError } from '@decant/core';
import type { Blame, Session, SqlValue } from '../contracts.ts';
import type { Layout } from './layout.ts';

const MOST_DUPLICATES_LISTED = 5;

export function keyText(values: readonly SqlValue[]): string {
  const parts = values.map((value) =>
    quote(value instanceof Uint8Array ? Buffer.from(value).toString('hex') : String(value)),
  );
  return parts.length === 1 ? parts[0] : `(${parts.join(', ')})`;
}

export function keyNames({ key }: Layout): string {
  return listNames(key.map(({ field }) => field.name));
}

/** Adds the place in the source to the error with which the database refused a row. */
export function blameFor({ request, dataset }: Layout): Blame {
  return (error, row) => {
    if (!(error instanceof DataError)) return error;
    return new DataError(error.code, `The table ${quote(dataset)} refuses this row: ${error.reason}`, {
      ...error.where,
      ...request.placeOfRow?.(row),
      hint: error.hint,
      cause: error.cause,
    });
  };
}

/** Fails if two rows of `from` have the same key. `row` is the expression for a row's number. */
export async function checkKeyIsUnique(
  session: Pick<Session, 'rows'>,
  layout: Layout,
  { from, key, row }: { from: string; key: readonly string[]; row: string },
): Promise<void> {
  const duplicates = await session.rows(
    `SELECT MIN(${row}), MAX(${row}), ${key.join(', ')} FROM ${from} GROUP BY ${key.join(', ')}
     HAVING COUNT(*) > 1 ORDER BY 2 LIMIT ${MOST_DUPLICATES_LISTED + 1}`,
  );
  if (duplicates.length === 0) return;
  const placeOf = (number: SqlValue): { line?: number; row?: number } =>
    layout.request.placeOfRow?.(Number(number)) ?? {};
  const listed = duplicates.slice(0, MOST_DUPLICATES_LISTED).map(([first, last, ...values]) => {
    const [one, other] = [placeOf(first), placeOf(last)];
    return `${keyText(values)} (${one.line ? 'lines' : 'rows'} ${one.line ?? one.row} and ${other.line ?? other.row})`;
  });
  const more = duplicates.length > MOST_DUPLICATES_LISTED ? ' and others' : '';
  throw new DataError('CONSTRAINT_VIOLATED', `The key ${keyNames(layout)} repeats: ${listed.join(', ')}${more}.`, {
    ...placeOf(duplicates[0][1]),
    hint: 'To keep the first of each, use --rejects with a --check file that has this primaryKey.',
  });
}

export function fieldsLacking(names: readonly string[]): DataError {
  return new DataError(
    'FIELD_MISMATCH',
    `The source has no field for ${listNames(names)}, which a new row must have.`,
    {
      hint: 'If it has another name there, use --rename.',
    },
  );
}

/** The error for a table that is there now, though the load began without one. */
export function appearedMeanwhile({ request }: Layout): RunError {
  if (request.mode === 'create') return alreadyExists();
  return new RunError('CHANGED_MEANWHILE', 'Something else created the table meanwhile.', { hint: 'Run again.' });
}

/** Fails if the table is no longer what the rows were checked against. Call it with the table locked. */
export async function checkUnchanged(session: Session, layout: Layout): Promise<void> {
  const now = await session.describe(layout.dataset);
  if (now && !layout.table) throw appearedMeanwhile(layout);
  if (JSON.stringify(now) === JSON.stringify(layout.table)) return;
  throw new RunError('CHANGED_MEANWHILE', `Something else altered or dropped ${quote(layout.dataset)} meanwhile.`, {
    hint: 'Run again.',
  });
}
