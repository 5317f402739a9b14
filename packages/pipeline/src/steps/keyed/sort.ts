import { Batch, checkChoice, type Field, type StepRun } from '@decant/core';
import type { AnyRow, BuiltIn, FieldName } from '../../graph/operator.ts';
import { checkOptionNames } from '../check-options.ts';
import { badRowsOf } from './bad-rows.ts';
import { rowWriter } from './encoding/cells.ts';
import { ColumnBuilder } from './encoding/column-builder.ts';
import { type KeyField, Keys } from './encoding/keys.ts';
import { Origins } from './encoding/origins.ts';
import { keyOf } from './key-of.ts';
import { Sorter } from './spill/sorter.ts';
import { SpanWriter } from './spill/span.ts';
import { type MemoryOptions, memoryOf, Workspace } from './spill/workspace.ts';

/** A field to sort by, perhaps with its order. */
export type SortKey<Row = AnyRow> =
  | FieldName<Row>
  | {
      readonly field: FieldName<Row>;
      /** The default is `asc`. */
      readonly order?: 'asc' | 'desc';
      /** The default is `last`, in either order. */
      readonly nulls?: 'first' | 'last';
    };

function keyFieldOf(key: SortKey): KeyField {
  if (typeof key === 'string') return { field: key };
  checkOptionNames(key, ['field', 'order', 'nulls']);
  checkChoice('order', key.order, ['asc', 'desc']);
  checkChoice('nulls', key.nulls, ['first', 'last']);
  return { field: key.field, isDescending: key.order === 'desc', hasNullsFirst: key.nulls === 'first' };
}

class SortRun implements StepRun {
  readonly fields: readonly Field[];
  readonly #keys: Keys;
  readonly #space: Workspace;
  readonly #sorter: Sorter;
  readonly #origins = new Origins();
  readonly #row = new SpanWriter();

  constructor(fields: readonly Field[], by: readonly KeyField[], space: Workspace) {
    this.fields = fields;
    this.#keys = new Keys(fields, by);
    this.#space = space;
    this.#sorter = new Sorter(space);
  }

  process(batch: Batch): Batch {
    const origin = this.#origins.add(batch);
    const writeRow = rowWriter(this.fields, batch.columns);
    this.#keys.load(batch.columns);
    for (let row = 0; row < batch.length; row++) {
      const value = this.#row.clear().number(origin).number(batch.positions[row]);
      this.#sorter.add(this.#keys.at(row), writeRow(value, row).span());
    }
    return badRowsOf(batch, this.fields);
  }

  async *finish(): AsyncGenerator<Batch> {
    const next = await this.#sorter.sorted();
    const builder = new ColumnBuilder(this.fields);
    const { origin, offsets } = this.#origins.mixed();
    for (let entry = next(); entry; ) {
      const positions: number[] = [];
      for (let isFull = false; entry && !isFull; entry = next()) {
        const offset = offsets[entry.value.shiftNumber()];
        const position = entry.value.shiftNumber();
        positions.push(position && offset + position);
        isFull = builder.add(entry.value);
      }
      yield new Batch(this.fields, { columns: builder.take(), positions, origin });
      await this.#space.pause();
    }
  }

  close(): void {
    this.#sorter.free();
    this.#space.close();
  }
}

/** Orders rows by one field or several. Rows with equal keys keep their order. */
export function sort<Row = AnyRow>(
  by: SortKey<Row> | readonly SortKey<Row>[],
  options: MemoryOptions = {},
): BuiltIn<Row> {
  checkOptionNames(options, ['memory']);
  const key = keyOf('sort', by).map(keyFieldOf);
  const memory = memoryOf(options);
  return {
    name: 'sort',
    settings: key,
    start: (fields, _, signal) => new SortRun(fields, key, new Workspace(memory, signal)),
  };
}
