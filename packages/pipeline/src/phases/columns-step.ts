import {
  type BadCell,
  Batch,
  badRowError,
  type Column,
  checkFields,
  type Field,
  namesOf,
  range,
  ValueColumn,
} from '@decant/core';
import type { ErrorPolicy } from '../graph/faults.ts';
import { openField } from '../graph/open-field.ts';
import type { Operator } from '../graph/operator.ts';
import type { StepScope } from '../graph/scope.ts';
import type { Edge } from '../graph/table.ts';
import { definedField, redefined } from '../steps/columns/retype.ts';
import type { Columns } from './column.ts';
import { ColumnReader, type ReadColumn } from './column-reader.ts';
import { matchHeaders } from './match-headers.ts';
import { settleSpellings } from './spellings.ts';

interface Plan {
  readonly reader: ColumnReader;
  /** Among the fields that go out. Those of the source come first, and keep their places. */
  readonly index: number;
  readonly policy: ErrorPolicy;
}

/** The fields to cast to, under the source's names, where it doesn't have the declared type already. */
function castsOf(columns: Columns, headers: ReadonlyMap<string, string>, fields: readonly Field[]): Field[] {
  return Object.entries(columns).flatMap(([name, { type, options }]) => {
    const from = fields.find((field) => field.name === headers.get(name));
    if (!type || !from || (from.type === type && options.format === undefined)) return [];
    return redefined(from, definedField(from.name, options.format === undefined ? type : `${type}:${options.format}`));
  });
}

/** Under `warn`, a cell that could not be cast stays as it was, so the column may no longer be of one type. */
function withMisfitsKept({ field, column, misfits }: ReadColumn, source: Column | undefined): [Field, Column] {
  const values = [...column.values()];
  for (const { row } of misfits) values[row] = source?.get(row) ?? null;
  return [openField(field.name, field), new ValueColumn(values)];
}

async function applied(
  batch: Batch,
  allFields: readonly Field[],
  plans: readonly Plan[],
  scope: StepScope,
): Promise<Batch> {
  const [fields, columns] = [[...allFields], [...batch.columns]];
  const faults: [BadCell, ErrorPolicy][] = [];
  for (const { reader, index, policy } of plans) {
    const source = batch.columns.at(index);
    const read = await reader.read(source, batch);
    const keepsMisfits = policy === 'warn' && read.misfits.length > 0;
    [fields[index], columns[index]] = keepsMisfits ? withMisfitsKept(read, source) : [read.field, read.column];
    for (const cell of read.misfits.concat(read.breaches)) faults.push([cell, policy]);
  }
  const leftOut = new Set<number>();
  for (const [{ row, ...fault }, policy] of faults.sort(([a], [b]) => a.row - b.row)) {
    // Every error of a row is worth knowing, but it is dropped only once.
    if (leftOut.has(row) && policy === 'drop') continue;
    const error = badRowError(batch.origin, { ...fault, position: batch.positions[row], content: '' }, false);
    if (!scope.faults.handle(error, {}, policy)) leftOut.add(row);
  }
  const isAsPlanned = fields.every((field, index) => field === allFields[index]);
  const result = new Batch(isAsPlanned ? allFields : fields, { ...batch, columns });
  return leftOut.size === 0 ? result : result.take(range(0, batch.length).filter((row) => !leftOut.has(row)));
}

/** Applies a phase's declarations. `onMatch` gets the source's name for each declared column that it has. */
export function columnsStep(columns: Columns, onMatch: (headers: ReadonlyMap<string, string>) => void): Operator {
  return {
    name: 'columns',
    async open(input, scope) {
      const given = await input.typed();
      const names = namesOf(given.fields);
      const headers = matchHeaders(columns, names);
      onMatch(headers);
      const [table, casts] = await settleSpellings(given, castsOf(columns, headers, given.fields), scope);
      const fields = [...given.fields];
      const plans = Object.entries(columns).map(([name, declaration]): Plan => {
        const header = headers.get(name);
        const index = header === undefined ? fields.length : names.indexOf(header);
        const from = { ...(given.fields.at(index) ?? { type: declaration.type ?? 'string' }), name };
        const cast = casts.find((field) => field.name === header);
        const reader = new ColumnReader(from, cast && { ...cast, name }, declaration, scope.presenters?.get(name));
        fields[index] = reader.field;
        return { reader, index, policy: declaration.options.onError ?? scope.faults.policy };
      });
      checkFields(fields);
      async function* batches(): AsyncGenerator<Batch> {
        for await (const batch of table.batches) yield await applied(batch, fields, plans, scope);
      }
      const isLoose = Object.values(columns).some(({ type }, at) => !type || plans[at].policy === 'warn');
      return { fields: isLoose ? undefined : fields, batches: batches(), metadata: table.metadata } as Edge;
    },
  };
}
