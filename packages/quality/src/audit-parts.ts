// An audit in parts, which may be made on other machines.
import { type Control, type Field, type Partition, RunError, type SourceStream } from '@decant/core';
import { type Audit, auditOf } from './audit.ts';
import { RowTally, type RowTallyState } from './row-tally.ts';
import { budgetFor } from './statistics/budget.ts';
import { type FieldState, FieldStatistics } from './statistics/field-statistics.ts';

/** The first byte of a part. Raise it with any change to a state's shape, to the hashes or to the budgets. */
const VERSION = 3;

interface Part {
  readonly signature: string;
  readonly rows: RowTallyState;
  readonly fields: readonly FieldState[];
}

function statisticsFor(fields: readonly Field[]): FieldStatistics[] {
  return fields.map((field) => new FieldStatistics(field, budgetFor(fields.length)));
}

function signatureOf(fields: readonly Field[]): string {
  return JSON.stringify(fields.map(({ name, type }) => [name, type]));
}

/** The statistics of one of `input.partitions()`, as bytes for `mergeAudits`. */
export async function auditPartition(
  input: SourceStream,
  partition: Partition,
  control: Control = {},
): Promise<Uint8Array> {
  const { serialize } = await import('node:v8');
  await input.initialize(control);
  const statistics = statisticsFor(input.fields);
  const rows = new RowTally();
  for await (const batch of input.batches({ ...control, partition, badRows: 'keep' })) {
    for (const [index, column] of batch.columns.entries()) statistics[index].probeColumn(column, batch.positions);
    rows.add(batch);
  }
  const fields = statistics.map((each) => each.state());
  const part: Part = { signature: signatureOf(input.fields), rows: rows.state(), fields };
  return Buffer.concat([Uint8Array.of(VERSION), serialize(part)]);
}

/**
 * The audit, without checks, of a source whose parts are given in the order of its partitions. Exact figures are those
 * of `audit`. Estimates keep their bounds, and they and the last digits of doubles depend on where the source was cut.
 */
export async function mergeAudits(
  input: SourceStream,
  parts: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<Audit> {
  const { deserialize } = await import('node:v8');
  await input.initialize();
  const statistics = statisticsFor(input.fields);
  const rows = new RowTally();
  const signature = signatureOf(input.fields);
  for await (const bytes of parts) {
    if (bytes[0] !== VERSION) {
      throw new RunError('INVALID_STATE', `A part of the audit is in format ${bytes[0]}, not ${VERSION}.`, {
        hint: 'Run the same version of Decant everywhere.',
      });
    }
    const part: Part = deserialize(bytes.subarray(1));
    if (part.signature !== signature) {
      throw new RunError('CHANGED_MEANWHILE', 'A part of the audit has other fields than the source.');
    }
    rows.merge(part.rows);
    for (const [index, state] of part.fields.entries()) statistics[index].mergeState(state);
  }
  return auditOf(
    input,
    rows,
    statistics.map((each) => each.result()),
  );
}
