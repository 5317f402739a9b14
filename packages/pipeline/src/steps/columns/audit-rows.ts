import { Batch, type Row as Cells, type Field, textOf, type Value } from '@decant/core';
import { budgetFor, FieldStatistics, type FieldSummary } from '@decant/quality';
import type { AnyRow, BuiltIn } from '../../graph/operator.ts';

const text = (value: Value): string | null => (value === null ? null : textOf(value));

const FIGURES: readonly (readonly [Field, (summary: FieldSummary) => Value])[] = [
  [{ name: 'field_name', type: 'string' }, ({ name }) => name],
  [{ name: 'type', type: 'string' }, ({ type }) => type],
  [{ name: 'record_count', type: 'integer' }, ({ recordCount }) => recordCount],
  [{ name: 'null_count', type: 'integer' }, ({ nullCount }) => nullCount],
  [{ name: 'null_record_ratio', type: 'float' }, ({ nullRecordRatio }) => nullRecordRatio],
  [{ name: 'empty_string_count', type: 'integer' }, ({ emptyCount }) => emptyCount],
  [{ name: 'distinct_count', type: 'integer' }, ({ distinctCount }) => distinctCount],
  [{ name: 'distinct_exact', type: 'boolean' }, ({ distinctExact }) => distinctExact],
  [{ name: 'min', type: 'string' }, ({ min }) => text(min)],
  [{ name: 'max', type: 'string' }, ({ max }) => text(max)],
  [{ name: 'mean', type: 'float' }, ({ mean }) => mean],
];

const FIELDS = FIGURES.map(([field]) => field);

function rowOf(statistics: FieldStatistics): Cells {
  const summary = statistics.result();
  return FIGURES.map(([, figureOf]) => figureOf(summary));
}

/** Gives a row of statistics for each field, in place of the rows. */
export function auditRows<Row = AnyRow>(): BuiltIn<Row> {
  return {
    name: 'auditRows',
    start(input) {
      const statistics = input.map((field) => new FieldStatistics(field, budgetFor(input.length)));
      return {
        fields: FIELDS,
        process(batch) {
          for (const [index, column] of batch.columns.entries()) statistics[index].probeColumn(column, batch.positions);
          return new Batch(FIELDS, { ...Batch.fromRows(FIELDS, []), origin: batch.origin, badRows: batch.badRows });
        },
        finish: () => [
          new Batch(FIELDS, { ...Batch.fromRows(FIELDS, statistics.map(rowOf)), positions: input.map(() => 0) }),
        ],
      };
    },
  };
}
