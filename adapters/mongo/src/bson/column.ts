import { type Column, type FieldType, parsePlain, type Value } from '@decant/core';
import { ABSENT, isNull, valueEnd } from './elements.ts';
import { textOfRaw } from './to-text.ts';

/** Where one field's values lie among some documents. */
export interface Cells {
  readonly bytes: Buffer;
  /** Each row's BSON type, or `ABSENT`. */
  readonly types: Uint8Array;
  readonly starts: Int32Array;
}

/** What a column's reader knew about it. */
export interface Provenance {
  /** The type that it was read as. */
  readonly type: FieldType;
  /** Its values are text that stands for another type, so their BSON is not worth keeping. */
  readonly isText: boolean;
  /** How many columns make up its documents as they are stored. Nothing if some fields were not read. */
  readonly wholeWidth?: number;
  /** The documents' ids, where those are not a field. */
  readonly hiddenIds?: Cells;
}

function takeCells({ bytes, types, starts }: Cells, rows: ArrayLike<number>): Cells {
  return {
    bytes,
    types: Uint8Array.from(rows, (row) => (row < 0 ? ABSENT : types[row])),
    starts: Int32Array.from(rows, (row) => starts[row]),
  };
}

/** Cells as MongoDB had them. As a column's `original`, it lets another collection get the very same BSON. */
export class BsonColumn implements Column {
  readonly cells: Cells;
  readonly provenance: Provenance;

  constructor(cells: Cells, provenance: Provenance) {
    this.cells = cells;
    this.provenance = provenance;
  }

  get length(): number {
    return this.cells.types.length;
  }

  get(row: number): Value {
    const { bytes, types, starts } = this.cells;
    if (isNull(types[row])) return null;
    const { type, isText } = this.provenance;
    const value = { type: types[row], bytes: bytes.subarray(starts[row], valueEnd(types[row], bytes, starts[row])) };
    return parsePlain(textOfRaw(value, isText ? 'string' : type), type);
  }

  values(): Value[] {
    return Array.from(this.cells.types, (_, row) => this.get(row));
  }

  take(rows: ArrayLike<number>): BsonColumn {
    const { hiddenIds } = this.provenance;
    return new BsonColumn(takeCells(this.cells, rows), {
      ...this.provenance,
      hiddenIds: hiddenIds && takeCells(hiddenIds, rows),
    });
  }
}
