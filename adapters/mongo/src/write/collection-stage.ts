import { type BadCell, type Batch, type Field, illFormedCells, quote, type Stage, traceRow } from '@decant/core';
import { BsonColumn } from '../bson/column.ts';
import { BSON, int64At } from '../bson/elements.ts';
import type { Server } from '../server/server.ts';
import { Encoder } from './encoder.ts';
import { type Parcel, Parcels } from './parcels.ts';
import type { Target } from './target.ts';

/** Takes the documents of a load as they come. */
export interface Receiver {
  receive(parcel: Parcel): Promise<void>;
}

function emptyTimestamps({ fields, columns }: Batch): BadCell[] {
  return columns.flatMap(({ original }, index) => {
    if (!(original instanceof BsonColumn) || !original.cells.types.includes(BSON.timestamp)) return [];
    const { bytes, types, starts } = original.cells;
    const rows = [...types.keys()].filter((row) => types[row] === BSON.timestamp && int64At(bytes, starts[row]) === 0);
    const reason = 'Before version 8.0, MongoDB stores the current time in place of Timestamp(0, 0).';
    return rows.map((row) => ({ row, field: fields[index].name, reason }));
  });
}

/** Turns the rows of one dataset into documents, and keeps them until the load ends. */
export class CollectionStage implements Stage {
  readonly fields: readonly Field[];
  readonly parcels = new Parcels();
  /** The keys of rows that are to stay, though they are not written. */
  readonly retained = new Parcels();
  receiver: Receiver | undefined;
  readonly #server: Server;
  readonly #target: Target;
  readonly #encoder: Encoder;

  constructor(server: Server, target: Target) {
    this.#server = server;
    this.#target = target;
    this.fields = target.layout.stored.map(({ field }) => field);
    this.#encoder = new Encoder(target.layout.stored);
  }

  check(batch: Batch): BadCell[] {
    const { stored, fixed } = this.#target.layout;
    return [
      ...illFormedCells(batch),
      ...fixed.flatMap((field) => field.misfitsIn(batch.columns[stored.indexOf(field)])),
      ...(this.#server.keepsEmptyTimestamps ? [] : emptyTimestamps(batch)),
    ];
  }

  async write(batch: Batch): Promise<void> {
    for (const parcel of this.#encode(batch)) {
      this.parcels.add(parcel);
      await this.receiver?.receive(parcel);
    }
  }

  async retain(keys: Batch): Promise<void> {
    const stored = this.#target.layout.stored.filter(({ field }) => field.primaryKey);
    // A key that doesn't fit the collection can't be one of its documents.
    const fitting = keys.reject(stored.flatMap((field, index) => field.misfitsIn(keys.columns[index])));
    for (const parcel of new Encoder(stored).encode(fitting) as Parcel[]) this.retained.add(parcel);
  }

  close(): void {
    this.parcels.close();
    this.retained.close();
  }

  #encode(batch: Batch): Parcel[] {
    for (;;) {
      const result = this.#encoder.encode(batch);
      if (Array.isArray(result)) return result;
      const { field: stored, row } = result;
      const { name } = stored.field;
      const { unit, position } = traceRow(batch.origin, batch.positions[row]);
      stored.isText = true;
      this.parcels.turnedToText.push(stored);
      this.#target.request.notify({
        code: 'STORED_AS_TEXT',
        message: `In ${quote(this.#target.name)}, ${quote(name)} is stored as text, because ${stored.limit} (${unit} ${position}).`,
        field: name,
        lines: [position],
      });
    }
  }
}
