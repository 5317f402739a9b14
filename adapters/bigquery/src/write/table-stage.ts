import {
  type BadCell,
  type Batch,
  DataError,
  type Field,
  type FieldType,
  grouped,
  illFormedCells,
  type Notify,
  namesOf,
  pairFields,
  quote,
  Spool,
  type Stage,
  stringifyJson,
  textOf,
  unpairedFields,
  type Value,
  type WriteRequest,
} from '@decant/core';
import { type Column, described, fieldOf } from '../columns.ts';
import { columnNamesFor } from '../names.ts';
import { encodeCell } from './encode.ts';

const MOST_COLUMNS = 10_000;

/** Each holds all that the one before it does, and STRING, which follows the last, holds anything. */
const COLUMN_TYPES: Readonly<Record<FieldType, readonly string[]>> = {
  string: [],
  integer: ['INT64', 'BIGNUMERIC'],
  decimal: ['NUMERIC', 'BIGNUMERIC'],
  float: ['FLOAT64'],
  boolean: ['BOOL'],
  date: ['DATE'],
  time: ['TIME'],
  datetime: ['DATETIME'],
  timestamp: ['TIMESTAMP'],
  json: ['JSON'],
  binary: ['BYTES'],
};

interface Slot {
  readonly field: Field;
  readonly column: Column;
  /** Its column doesn't exist yet, and so can take another type. */
  readonly isNew: boolean;
}

function textIn(value: Value, { type }: Field): string | null {
  if (value === null) return null;
  return type === 'json' ? stringifyJson(value) : textOf(value);
}

/** Columns that the source lacks are left out of the rows, unless they must have a value. */
function existingSlots(columns: readonly Column[], incoming: readonly Field[]): Slot[] {
  const slots = columns.map((column) => ({ field: fieldOf(column), column, isNew: false }));
  const sources = pairFields(
    incoming,
    slots.map(({ field }) => field),
  );
  return slots.filter(
    ({ column }, index) => sources[index] >= 0 || (column.mode === 'REQUIRED' && !column.defaultValueExpression),
  );
}

function newSlots(fields: readonly Field[], existing: readonly Column[] | undefined, notify: Notify): Slot[] {
  const names = columnNamesFor(namesOf(fields), existing?.map(({ name = '' }) => name) ?? []);
  return fields.map((field, index) => {
    const name = names[index];
    const message = `${quote(field.name)} is stored as the column ${name}, and reads back under its own name.`;
    if (name !== field.name) notify({ code: 'COLUMN_RENAMED', message, field: field.name });
    const mode = field.nullable === false && !existing ? 'REQUIRED' : 'NULLABLE';
    return { field, column: { name, type: COLUMN_TYPES[field.type][0] ?? 'STRING', mode }, isNew: true };
  });
}

/** Keeps the rows on this machine until the last, since one value can change the type of a new column. */
export class TableStage implements Stage {
  readonly fields: readonly Field[];
  readonly #slots: readonly Slot[];
  readonly #notify: Notify;
  readonly #spool = new Spool();

  constructor({ fields, evolve, notify }: WriteRequest, existing: readonly Column[] | undefined) {
    const added = !existing ? fields : evolve ? unpairedFields(fields, existing.map(fieldOf)) : [];
    if (added.length + (existing?.length ?? 0) > MOST_COLUMNS) {
      throw new DataError('LIMIT_EXCEEDED', `A BigQuery table holds at most ${grouped(MOST_COLUMNS)} columns.`);
    }
    this.#slots = [...existingSlots(existing ?? [], fields), ...newSlots(added, existing, notify)];
    this.#notify = notify;
    this.fields = this.#slots.map(({ field }) => field);
  }

  /** The columns to create, as the rows so far need them. */
  get newColumns(): Column[] {
    return this.#slots.filter(({ isNew }) => isNew).map(({ column, field }) => described(column, field));
  }

  check(batch: Batch): BadCell[] {
    const misfits = this.#slots.flatMap(({ field, column, isNew }, index) =>
      (isNew ? [] : batch.columns[index].values()).flatMap((value, row) => {
        const text = textIn(value, field);
        if (encodeCell(text, column) !== undefined) return [];
        const reason = `The ${field.nativeType} column can't hold ${text === null ? 'null' : quote(text)} unchanged.`;
        return [{ row, field: field.name, value: text ?? undefined, reason }];
      }),
    );
    return [...illFormedCells(batch), ...misfits];
  }

  async write(batch: Batch): Promise<void> {
    const rows = batch.rows().map((row) => row.map((value, index) => textIn(value, this.fields[index])));
    this.#slots.forEach((slot, index) => {
      if (slot.isNew) for (const row of rows) this.#makeRoom(slot, row[index]);
    });
    this.#spool.add(Buffer.from(JSON.stringify(rows)));
  }

  /** The rows as newline-delimited JSON. */
  *lines(): Generator<Buffer> {
    const keys = this.#slots.map(({ column }) => `${JSON.stringify(column.name)}:`);
    const lineOf = (row: (string | null)[]): string => {
      const pairs = row.flatMap((text, index) => {
        // In a JSON column, a written null would be JSON's null and not SQL's. Left out, it would take any default.
        const { column } = this.#slots[index];
        return text === null && !column.defaultValueExpression ? [] : [keys[index] + encodeCell(text, column)];
      });
      return `{${pairs.join(',')}}\n`;
    };
    const next = this.#spool.reader();
    for (let chunk = next(); chunk; chunk = next()) yield Buffer.from(JSON.parse(String(chunk)).map(lineOf).join(''));
  }

  close(): void {
    this.#spool.close();
  }

  #makeRoom({ field, column }: Slot, text: string | null): void {
    const types = COLUMN_TYPES[field.type];
    while (text !== null && column.type !== 'STRING' && encodeCell(text, column) === undefined) {
      const message = `${quote(field.name)} is stored as text, because ${column.type} can't hold ${quote(text)}.`;
      column.type = types[types.indexOf(column.type ?? '') + 1] ?? 'STRING';
      if (column.type === 'STRING') this.#notify({ code: 'STORED_AS_TEXT', message, field: field.name });
    }
  }
}
