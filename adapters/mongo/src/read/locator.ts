import { isUtf8 } from 'node:buffer';
import { DataError, LIMITS, tooManyFields } from '@decant/core';
import type { Cells } from '../bson/column.ts';
import { ABSENT, BSON, documentStarts, EMPTY_DOCUMENT, int32At, valueEnd } from '../bson/elements.ts';

/** A key at one level of the documents. */
class Key {
  readonly name: string;
  /** With its closing zero. */
  readonly spelling: Buffer;
  readonly children = new Map<string, Key>();
  /** Documents usually repeat one order of keys, which saves decoding each name and looking it up. */
  firstChild: Key | undefined;
  follower: Key | undefined;
  /** Its place among the fields, once it has held a value. */
  field = -1;

  constructor(name: string, spelling: Buffer) {
    this.name = name;
    this.spelling = spelling;
  }

  isAt(bytes: Buffer, at: number): boolean {
    const { spelling } = this;
    for (let index = 0; index < spelling.length; index++) if (bytes[at + index] !== spelling[index]) return false;
    return true;
  }
}

/** The fields of a run of documents. */
export interface Located {
  readonly firstRow: number;
  readonly rowCount: number;
  /** By the index of the field's name. A field that none of the documents has is left out. */
  readonly columns: readonly (Cells | undefined)[];
}

const MOST_CELLS = 1 << 18;
const MOST_BYTES = 1 << 20;
/** The number of fields is unknown at first, so the first runs are short. */
const FIRST_RUN = 64;

/** Finds where each field's values lie, without decoding any. A field may first appear in any document. */
export class Locator {
  readonly names: string[] = [];
  rowCount = 0;
  readonly #expands: boolean;
  readonly #root = new Key('', Buffer.alloc(0));
  readonly #fields = new Map<string, number>();
  #columns: (Cells | undefined)[] = [];
  #runLength = 0;

  /** With `expands`, the members of nested documents are fields, with dotted names. */
  constructor(expands: boolean) {
    this.#expands = expands;
  }

  /** Takes a BSON array of documents. */
  *locate(array: Buffer): Generator<Located> {
    const starts = documentStarts(array);
    for (let first = 0; first < starts.length; ) {
      const most = Math.min(Math.max(FIRST_RUN, this.rowCount), MOST_CELLS / (this.names.length + 1));
      let end = first + 1;
      while (end < starts.length && end - first < most && starts[end] - starts[first] < MOST_BYTES) end++;
      const columns: (Cells | undefined)[] = [];
      this.#columns = columns;
      this.#runLength = end - first;
      for (let row = 0; row < end - first; row++) this.#walk(this.#root, array, starts[first + row], row);
      const firstRow = this.rowCount + 1;
      this.rowCount += end - first;
      yield { firstRow, rowCount: end - first, columns };
      first = end;
    }
  }

  #walk(parent: Key, bytes: Buffer, start: number, row: number): void {
    let previous: Key | undefined;
    for (let at = start + 4; bytes[at] !== 0; ) {
      const type = bytes[at++];
      let key = previous ? previous.follower : parent.firstChild;
      if (!key?.isAt(bytes, at)) {
        key = this.#keyAt(parent, bytes, at, row);
        if (previous) previous.follower = key;
        else parent.firstChild = key;
      }
      at += key.spelling.length;
      if (type === BSON.object && this.#expands && int32At(bytes, at) > EMPTY_DOCUMENT.length) {
        this.#walk(key, bytes, at, row);
      } else {
        const cells = (key.field >= 0 && this.#columns[key.field]) || this.#cellsFor(key, bytes);
        if (cells.types[row] !== ABSENT) throw this.#repeated(key, row);
        cells.types[row] = type;
        cells.starts[row] = at;
      }
      at = valueEnd(type, bytes, at);
      previous = key;
    }
  }

  #keyAt(parent: Key, bytes: Buffer, at: number, row: number): Key {
    const spelling = bytes.subarray(at, bytes.indexOf(0, at) + 1);
    if (!isUtf8(spelling)) {
      throw new DataError('BAD_ENCODING', 'The name of a field is not UTF-8.', { row: this.rowCount + row + 1 });
    }
    const name = spelling.toString('utf8', 0, spelling.length - 1);
    const key =
      parent.children.get(name) ??
      new Key(parent === this.#root ? name : `${parent.name}.${name}`, Buffer.from(spelling));
    parent.children.set(name, key);
    return key;
  }

  #cellsFor(key: Key, bytes: Buffer): Cells {
    key.field = this.#fields.get(key.name) ?? this.names.push(key.name) - 1;
    if (this.names.length > LIMITS.fields) throw tooManyFields();
    this.#fields.set(key.name, key.field);
    const cells = this.#columns[key.field] ?? {
      bytes,
      types: new Uint8Array(this.#runLength),
      starts: new Int32Array(this.#runLength),
    };
    this.#columns[key.field] = cells;
    return cells;
  }

  #repeated(key: Key, row: number): DataError {
    return new DataError('FIELD_MISMATCH', 'The document has two values with this name.', {
      row: this.rowCount + row + 1,
      field: key.name,
      hint: this.#expands ? 'If one is nested, read it without --expand.' : undefined,
    });
  }
}
