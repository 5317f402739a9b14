import { type BadCell, type Batch, converterFor, type Field, type FieldType, parsePin, range } from '@decant/core';
import { copyOf } from '../../graph/copy-of.ts';
import { filledColumn, toBatch } from '../../graph/gather.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import type { Edge } from '../../graph/table.ts';
import { eachRow, KEPT, LEFT_OUT, type Outcome, type RowOptions } from './each-row.ts';
import { checkRowOptions, type RowFunction } from './row-step.ts';

/** The options of `derive`. */
export interface DeriveOptions extends RowOptions {
  /** With a type, rows go on at once. Without, they wait until all the values have shown theirs. */
  type?: FieldType;
}

/** In place of the item with that index, or else at the end. */
function withItem<T>(items: readonly T[], index: number, item: T): T[] {
  return index < 0 ? [...items, item] : items.with(index, item);
}

function withColumn({ chunk, input, results }: Outcome, name: string, pinned: Field | undefined): Batch {
  const rows = range(0, results.length).filter((row) => results[row] !== LEFT_OUT);
  const isWhole = rows.length === results.length;
  const cells = rows.map((row) => (results[row] === KEPT ? input.records[row][name] : results[row]));
  const batch = toBatch(isWhole ? chunk : chunk.take(rows));
  const index = batch.names.indexOf(name);
  const [field, column] = filledColumn(name, cells, isWhole ? input : input.take(rows), batch.fields[index]);
  const badCells: BadCell[] = [];
  const typed = pinned ? converterFor(pinned)(column, badCells) : column;
  return batch
    .withColumns(withItem(batch.fields, index, pinned ?? field), withItem(batch.columns, index, typed))
    .reject(badCells);
}

/** Adds a field, or replaces one, with what the function gives for each row. */
export function derive<Row = AnyRow>(
  name: string,
  compute: RowFunction<Readonly<Row>, unknown>,
  options: DeriveOptions = {},
): Operator<Row> {
  checkRowOptions(options, 'type');
  const pinned = options.type && parsePin(name, options.type);
  const calling = { fn: compute as RowFunction, capture: copyOf, onlyReads: true };
  return {
    name: options.name ?? `derive ${name}`,
    settings: [name, compute, options.type, options.onError],
    async open(input, scope) {
      const edge = await input.asTheyCome();
      const index = edge.fields?.findIndex((field) => field.name === name) ?? -1;
      const fields = pinned && edge.fields && withItem(edge.fields, index, pinned);
      async function* batches(): AsyncGenerator<Batch> {
        for await (const outcome of eachRow(edge.batches, calling, options, scope)) {
          const batch = withColumn(outcome, name, pinned);
          yield fields ? batch.withColumns(fields, batch.columns) : batch;
        }
      }
      return { fields, batches: batches(), metadata: edge.metadata } as Edge;
    },
  };
}
