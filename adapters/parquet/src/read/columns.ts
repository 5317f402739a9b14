// Reads a column of a row group, a batch at a time.
import {
  type Column,
  DataError,
  joinColumns,
  LIMITS,
  quote,
  rowTooLong,
  scanTimeText,
  TextColumn,
  type Value,
  ValueColumn,
} from '@decant/core';
import type { SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getPhysicalColumns } from 'hyparquet/src/schema.js';
import type { Chunk } from './chunk.ts';
import { type Leaf, leafOf } from './leaves.ts';
import { bareTreeOf, isNested, readerOf } from './nesting.ts';

export interface ColumnReader {
  /** What the next rows can be expected to take, each. */
  bytesEach(): Promise<number>;
  next(rows: number): Promise<Column>;
  /** Whether every value has been read. */
  readonly isDone: boolean;
}

/** What a nested value takes as a JavaScript one, beside its own bytes. */
const SLOT_BYTES = 32;
const LEVEL_BYTES = 4;
const MOST_SLOTS_AT_ONCE = 4096;
const MOST_BYTES_AT_ONCE = 1 << 20;

export class FlatReader implements ColumnReader {
  readonly #chunk: Chunk;
  readonly #leaf: Leaf;

  constructor(chunk: Chunk) {
    this.#chunk = chunk;
    this.#leaf = leafOf(chunk.column.element);
  }

  get isDone(): boolean {
    return this.#chunk.isDone;
  }

  async bytesEach(): Promise<number> {
    return (await this.#chunk.page()).bytesEach;
  }

  async next(rows: number): Promise<Column> {
    const parts: Column[] = [];
    for (let left = rows; left > 0; left -= parts[parts.length - 1].length) {
      const page = await this.#chunk.page();
      parts.push(this.#leaf.read(page.cells(Math.min(left, page.left))));
    }
    return parts.length === 1 ? parts[0] : joinColumns(parts);
  }
}

/** One leaf of a nested column. Where a row ends shows only in the slot after it, so it reads a little ahead. */
class Slots {
  readonly #chunk: Chunk;
  readonly #leaf: Leaf;
  readonly #slotsInRow: number;
  readonly #repetitions: number[] = [];
  readonly #definitions: number[] = [];
  readonly #values: Value[] = [];
  #bytesEach = 0;

  constructor(chunk: Chunk, rows: number) {
    this.#chunk = chunk;
    this.#leaf = leafOf(chunk.column.element);
    this.#slotsInRow = chunk.slots / rows;
  }

  get isDone(): boolean {
    return this.#chunk.isDone && this.#repetitions.length === 0;
  }

  async bytesEach(): Promise<number> {
    if (this.#repetitions.length === 0) await this.#readOn();
    return this.#slotsInRow * (this.#bytesEach + SLOT_BYTES);
  }

  async next(
    rows: number,
  ): Promise<{ skipped: 0; data: Value[][]; repetitionLevels: Uint8Array; definitionLevels: Uint8Array }> {
    const end = await this.#endOfRows(rows);
    const definitions = this.#definitions.splice(0, end);
    const { maxDefinition } = this.#chunk.column;
    const count = definitions.reduce((sum, level) => sum + Number(level === maxDefinition), 0);
    return {
      skipped: 0,
      data: [this.#values.splice(0, count)],
      repetitionLevels: new Uint8Array(this.#repetitions.splice(0, end)),
      definitionLevels: new Uint8Array(definitions),
    };
  }

  async #endOfRows(rows: number): Promise<number> {
    const repetitions = this.#repetitions;
    for (let at = 0, started = 0, rowBytes = 0; ; at++) {
      if (at === repetitions.length) {
        if (started === rows && this.#chunk.isDone) return at;
        if (rowBytes > LIMITS.rowBytes) throw rowTooLong({});
        rowBytes += await this.#readOn();
      }
      if (repetitions[at] === 0) {
        if (started++ === rows) return at;
        rowBytes = 0;
      } else if (at === 0 || repetitions[at] > this.#chunk.column.maxRepetition) {
        throw new Error('a level is out of range');
      }
    }
  }

  /** Says about how many bytes it read. */
  async #readOn(): Promise<number> {
    const page = await this.#chunk.page();
    const count = Math.min(page.left, MOST_SLOTS_AT_ONCE, Math.ceil(MOST_BYTES_AT_ONCE / page.bytesEach));
    const { repetitions, definitions, values } = page.slots(count);
    this.#bytesEach = page.bytesEach;
    for (let index = 0; index < count; index++) {
      this.#repetitions.push(repetitions[index]);
      this.#definitions.push(definitions[index]);
    }
    this.#values.push(...this.#checked(this.#leaf.read(values)));
    return values.bounds.reduce((bytes, bound, at) => (at % 2 ? bytes + bound : bytes - bound), count * LEVEL_BYTES);
  }

  /** The core doesn't look inside JSON for a date that is none. */
  #checked(column: Column): readonly Value[] {
    const values = column.values();
    const { type } = this.#leaf.field;
    if (!(column instanceof TextColumn) || column.type === type) return values;
    const odd = values.find((value) => scanTimeText(String(value)) < 0);
    throw new DataError('BAD_VALUE', `${quote(String(odd))} is not a ${type}.`, {
      hint: 'Leave the field out with --select.',
    });
  }
}

function nestedReaderFor(node: SchemaTree): (chunks: readonly Chunk[], rows: number) => ColumnReader {
  const read = readerOf(node);
  const tree = bareTreeOf(node);
  const paths = getPhysicalColumns(tree);
  return (chunks, groupRows) => {
    const leaves = chunks.map((chunk) => new Slots(chunk, groupRows));
    return {
      get isDone() {
        return leaves.every(({ isDone }) => isDone);
      },
      async bytesEach() {
        let bytes = 0;
        for (const leaf of leaves) bytes += await leaf.bytesEach();
        return bytes;
      },
      async next(rows) {
        const slots: Parameters<typeof assembleColumn>[1] = new Map();
        for (const [index, leaf] of leaves.entries()) slots.set(paths[index], await leaf.next(rows));
        return new ValueColumn(assembleColumn(tree, slots, DEFAULT_PARSERS, 0, rows).map(read));
      },
    };
  };
}

/** Gives the function that makes a reader of the column's chunks in a row group of so many rows. */
export function columnReaderFor(node: SchemaTree): (chunks: readonly Chunk[], rows: number) => ColumnReader {
  return isNested(node) ? nestedReaderFor(node) : ([chunk]) => new FlatReader(chunk);
}
