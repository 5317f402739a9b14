import {
  acceptValue,
  type Batch,
  type Origin,
  type Place,
  placeOf,
  range,
  recordsOf,
  TextColumn,
  type Value,
} from '@decant/core';
import type { AnyRow } from './operator.ts';

/** Gives the cells of some fields to the user's functions in another form, by the field's name. */
export type Presenters = ReadonlyMap<string, (value: Value) => unknown>;

/** A batch that records were made of, and the values that they were given, so that edits can be told. */
export interface Basis {
  readonly batch: Batch;
  /** Of its fields, by name. */
  readonly places: ReadonlyMap<string, number>;
  readonly given: readonly (readonly unknown[])[];
}

/** Where a record came from. A record that a function made up has no basis. */
export interface Trace {
  readonly basis: Basis | undefined;
  readonly index: number;
}

/** Rows as plain objects, each tied to the row of a batch that it came from. Whoever holds them may change them. */
export class Records {
  readonly records: AnyRow[];
  readonly bases: (Basis | undefined)[];
  readonly indexes: number[];
  /** Stands for the fields if there are no records. */
  readonly like: Batch | undefined;

  constructor(like?: Batch, records: AnyRow[] = [], bases: (Basis | undefined)[] = [], indexes: number[] = []) {
    this.like = like;
    this.records = records;
    this.bases = bases;
    this.indexes = indexes;
  }

  static of(chunk: Batch | Records, presenters?: Presenters): Records {
    if (chunk instanceof Records) return chunk;
    const { fields, columns, length } = chunk;
    const given = columns.map((column, index) => {
      const { name, type } = fields[index];
      // Another branch may hold the same objects.
      const isShared = (type === 'json' || type === 'binary') && !(column instanceof TextColumn);
      const values = isShared ? column.values().map(acceptValue) : column.values();
      const present = presenters?.get(name);
      return present ? values.map(present) : values;
    });
    const places = new Map(fields.map(({ name }, place) => [name, place]));
    const bases = new Array<Basis>(length).fill({ batch: chunk, places, given });
    return new Records(chunk, recordsOf(fields, given as Value[][], length), bases, range(0, length));
  }

  get length(): number {
    return this.records.length;
  }

  get origin(): Origin {
    return (this.bases.find(Boolean)?.batch ?? this.like)?.origin ?? { unit: 'row' };
  }

  traceAt(row: number): Trace {
    return { basis: this.bases[row], index: this.indexes[row] };
  }

  push(record: AnyRow, basis: Basis | undefined, index: number): void {
    this.records.push(record);
    this.bases.push(basis);
    this.indexes.push(index);
  }

  take(rows: readonly number[]): Records {
    const taken = new Records(this.like);
    for (const row of rows) taken.push(this.records[row], this.bases[row], this.indexes[row]);
    return taken;
  }
}

export function placeOfTrace(trace: Trace | undefined): Place {
  const batch = trace?.basis?.batch;
  return batch?.positions[trace?.index ?? 0] ? placeOf(batch.origin, batch.positions[trace?.index ?? 0]) : {};
}
