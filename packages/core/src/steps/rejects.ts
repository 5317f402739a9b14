import { type BadCell, badRowError, placeOf, traceRow } from '../batch/bad-row.ts';
import { Batch } from '../batch/batch.ts';
import { checkCount } from '../check-options.ts';
import { DataError } from '../errors.ts';
import type { Field } from '../field.ts';
import { counted } from '../wording.ts';
import type { Step } from './step.ts';

/** `line` is the row's number in a source that has no lines. */
export const REJECT_FIELDS: readonly Field[] = [
  { name: 'source', type: 'string' },
  { name: 'line', type: 'integer' },
  { name: 'field', type: 'string' },
  { name: 'reason', type: 'string' },
  { name: 'content', type: 'string' },
];

interface RejectsOutput {
  fit(batch: Batch, badCells: BadCell[]): Batch;
  write(batch: Batch): Promise<void>;
}

/** `canReject` has the error advise `--rejects`. */
export function stopAtBadRow(canReject = true): Step {
  const process = (batch: Batch): Batch => {
    if (batch.badRows.length > 0) throw badRowError(batch.origin, batch.badRows[0], canReject);
    return batch;
  };
  return { name: 'stop at a bad row', start: (fields) => ({ fields, process }) };
}

/** Sets bad rows aside. The count runs on over every flow that the step is started for. */
export function rejectRows(output: RejectsOutput, most?: number): Step {
  checkCount('maxRejects', most);
  let count = 0;
  const setAside = async (batch: Batch): Promise<Batch> => {
    const { origin, badRows } = batch;
    if (badRows.length === 0) return batch;
    if (most !== undefined && count + badRows.length > most) {
      const { position, field, value, reason } = badRows[most - count];
      throw new DataError(
        'TOO_MANY_REJECTS',
        `${reason} That makes more than the ${counted(most, 'bad row')} allowed.`,
        {
          ...placeOf(origin, position),
          field,
          value,
          hint: 'Nothing was written. Raise --max-rejects, or mend the source.',
        },
      );
    }
    count += badRows.length;
    const rows = badRows.map((bad) => {
      const { dataset = null, position } = traceRow(origin, bad.position);
      return [dataset, position, bad.field ?? null, bad.reason, bad.content];
    });
    const unwritable: BadCell[] = [];
    const fitted = output.fit(Batch.fromRows(REJECT_FIELDS, rows), unwritable);
    if (unwritable.length > 0)
      throw new DataError('BAD_VALUE', unwritable[0].reason, placeOf(origin, badRows[unwritable[0].row].position));
    await output.write(fitted);
    return batch.withBadRows([]);
  };
  return { name: 'rejects', start: (fields) => ({ fields, process: setAside }) };
}
