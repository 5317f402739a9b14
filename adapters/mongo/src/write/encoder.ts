import { type Batch, ByteWriter, DataError, placeOf } from '@decant/core';
import { BsonColumn, type Cells } from '../bson/column.ts';
import { ABSENT, BSON, isNull, MOST_DOCUMENT_BYTES } from '../bson/elements.ts';
import { endDocument, MISFIT, startDocument } from '../bson/from-text.ts';
import { ObjectIds } from '../bson/object-id.ts';
import type { Parcel } from './parcels.ts';
import { type Shape, shapeOf } from './shape.ts';
import type { CellWriter, StoredField } from './stored-field.ts';

/** A key, ready to be written for the rows of one batch. */
interface Member {
  /** A place for the type, and the name with its closing zero. */
  readonly header: Buffer;
  readonly field: StoredField | undefined;
  readonly write: CellWriter | undefined;
  readonly children: readonly Member[];
}

/** A cell that only text could hold. */
export interface Misfit {
  readonly field: StoredField;
  readonly row: number;
}

const PARCEL_BYTES = 2 << 20;
const PARCEL_ROWS = 10_000;
const ID_HEADER = Buffer.from(`${String.fromCharCode(BSON.objectId)}_id\0`);

/** Writes rows as BSON documents, from bytes to bytes. Each starts with its `_id`, as the server would store it. */
export class Encoder {
  readonly #fields: readonly StoredField[];
  readonly #shape: Shape;
  readonly #ids = new ObjectIds();
  #misfit: Misfit | undefined;
  #expectedBytes = 1024;

  constructor(fields: readonly StoredField[]) {
    this.#fields = fields;
    this.#shape = shapeOf(fields);
  }

  /** The batch has a column for each of the fields, in their order. */
  encode(batch: Batch): Parcel[] | Misfit {
    const members = this.#membersOf(this.#shape, batch);
    const id = members[[...this.#shape.keys()].indexOf('_id')];
    const others = members.filter((member) => member !== id);
    const sources = batch.columns.flatMap(({ original }) =>
      original instanceof BsonColumn ? original.provenance : [],
    );
    // Documents from MongoDB keep their ids, even where those are not a field.
    const hiddenIds = sources[0]?.hiddenIds;
    const hasNewIds = !id && !hiddenIds;
    const isWhole = sources[0]?.wholeWidth === sources.length;
    const parcels: Parcel[] = [];
    this.#ids.tick();
    for (let row = 0; row < batch.length; ) {
      const writer = new ByteWriter(this.#expectedBytes);
      const positions: number[] = [];
      for (; row < batch.length && writer.length < PARCEL_BYTES && positions.length < PARCEL_ROWS; row++) {
        const start = startDocument(writer);
        if (!id || this.#writeMember(writer, id, batch, row) === ABSENT) this.#writeId(writer, hiddenIds, row);
        for (const member of others) this.#writeMember(writer, member, batch, row);
        endDocument(writer, start);
        if (this.#misfit) return this.#takeMisfit(this.#misfit);
        if (writer.length - start > MOST_DOCUMENT_BYTES) {
          const reason = "The row is larger than MongoDB's limit of 16 MiB for a document.";
          throw new DataError('LIMIT_EXCEEDED', reason, placeOf(batch.origin, batch.positions[row]));
        }
        positions.push(batch.positions[row]);
      }
      this.#expectedBytes = Math.min(Math.max(this.#expectedBytes, writer.length), 2 * PARCEL_BYTES);
      parcels.push({ bytes: writer.written(), positions, origin: batch.origin, isWhole, hasNewIds });
    }
    return parcels;
  }

  #takeMisfit(misfit: Misfit): Misfit {
    this.#misfit = undefined;
    return misfit;
  }

  #membersOf(shape: Shape, batch: Batch): Member[] {
    return [...shape].map(([name, { field, children }]) => ({
      header: Buffer.from(`\0${name}\0`),
      field,
      write: field?.writerFor(batch.columns[this.#fields.indexOf(field)]),
      children: this.#membersOf(children, batch),
    }));
  }

  #writeId(writer: ByteWriter, hidden: Cells | undefined, row: number): void {
    writer.put(ID_HEADER);
    if (hidden?.types[row] !== BSON.objectId) this.#ids.put(writer);
    else writer.put(hidden.bytes, hidden.starts[row], hidden.starts[row] + 12);
  }

  /** Gives the type that it wrote. */
  #writeMember(writer: ByteWriter, member: Member, batch: Batch, row: number): number {
    const start = writer.length;
    writer.put(member.header);
    let type = member.write ? member.write(writer, row) : ABSENT;
    if (type === MISFIT && member.field) this.#misfit ??= { field: member.field, row };
    if (member.children.length > 0) type = this.#writeNested(writer, member, type, batch, row);
    if (type === ABSENT) writer.length = start;
    else writer.bytes[start] = type;
    return type;
  }

  /** Writes the fields under a key, unless the key's own field has the value in this row. */
  #writeNested(writer: ByteWriter, { field, children }: Member, ownType: number, batch: Batch, row: number): number {
    const start = startDocument(writer);
    const types = children.map((child) => this.#writeMember(writer, child, batch, row));
    const hasValue = !types.every(isNull);
    if (hasValue && field && !isNull(ownType)) {
      throw new DataError('FIELD_MISMATCH', 'It has a value, and so has a field that would be nested in it.', {
        ...placeOf(batch.origin, batch.positions[row]),
        field: field.field.name,
        hint: 'Rename one, or copy without --expand.',
      });
    }
    if (hasValue || (ownType === ABSENT && types.some((type) => type !== ABSENT))) {
      endDocument(writer, start);
      return BSON.object;
    }
    writer.length = start;
    return ownType;
  }
}
