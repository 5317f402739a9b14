import { type Field, isNumeric, type Since } from '@decant/core';
import { mysqlBinding } from '../binding.ts';
import { isHeldAsText, noteOf } from '../columns/column.ts';
import { commentText } from '../columns/note.ts';
import type { Dialect, SqlColumn, TableColumn } from '../contracts.ts';
import type { Layout } from '../load/layout.ts';
import { createTable, cursorText, wholeSecondInUtc } from '../standard-sql.ts';
import { backQuoted, literal } from './literals.ts';
import { misfits } from './misfits.ts';
import { nativeType, OPAQUE_TYPES, partsOf, typesFor } from './types.ts';

export const MOST_NAME_LENGTH = 64;
/** Names are kept in three-byte UTF-8. */
export const NOT_IN_NAMES = /[\0\p{Surrogate}\u{10000}-\u{10ffff}]|\s$/gu;
const MOST_COMMENT_LENGTH = 1024;
const COMMENT = / COMMENT '(?:[^'\\]|''|\\.)*'/;

export class MysqlDialect implements Dialect {
  readonly name: string;
  readonly joinsOnlyByIndex: boolean;
  /** One under which different strings are different, even by case, accent or a space at the end. */
  readonly #collation: string;
  readonly binding = mysqlBinding;
  readonly quote = backQuoted;
  readonly nativeType = nativeType;
  readonly typesFor = typesFor;
  readonly misfits = misfits;

  constructor(name: string, collation: string) {
    this.name = name;
    this.joinsOnlyByIndex = name === 'MariaDB';
    this.#collation = collation;
  }

  columnName(wanted: string, suffix: string): string {
    return (wanted || 'field').slice(0, MOST_NAME_LENGTH - suffix.length).replace(NOT_IN_NAMES, '_') + suffix;
  }

  foldName(name: string): string {
    return name
      .normalize('NFD')
      .replace(/\p{Mark}/gu, '')
      .toLowerCase();
  }

  /** Unlike LONGTEXT, these can keep an index and a default. */
  stepsFor({ type }: Field): string[] {
    return type === 'string' ? ['varchar(255)', 'varchar(768)'] : [];
  }

  /** MODIFY has no say in how values are converted, and drops whatever it doesn't repeat. */
  canAlter(from: TableColumn, to: SqlColumn): boolean {
    if (from.attributes === undefined) return false;
    return !nativeType(from.type).isSingle && !isHeldAsText(this, to) && partsOf(from.type).name !== 'timestamp';
  }

  conformity({ name, type, field }: SqlColumn): string | undefined {
    const column = backQuoted(name);
    if (field.type === 'boolean' && partsOf(type).name === 'tinyint') return `${column} IN (0, 1)`;
    // TIME is also a duration.
    return partsOf(type).name === 'time' ? `${column} >= TIME'00:00:00' AND ${column} < TIME'24:00:00'` : undefined;
  }

  selection({ name, type }: SqlColumn): string {
    // The library would turn these into objects, and drop a shape's reference system.
    return OPAQUE_TYPES.test(type) ? `CAST(${backQuoted(name)} AS BINARY)` : backQuoted(name);
  }

  notBefore(column: SqlColumn, since: Since): string | undefined {
    const cursor = cursorText(column, since);
    if (cursor === undefined || nativeType(column.type).isSingle) return undefined;
    if (isNumeric(column.field.type)) return `${backQuoted(column.name)} >= ${cursor}`;
    return `${backQuoted(column.name)} >= '${wholeSecondInUtc(cursor).slice(0, column.field.type === 'date' ? 10 : undefined)}'`;
  }

  update(table: string, staged: string, condition: string, values: readonly (readonly [string, string])[]): string {
    const assignments = values.map(([column, value]) => `t.${column} = ${value}`).join(', ');
    return `UPDATE ${table} t JOIN ${staged} s ON ${condition} SET ${assignments}`;
  }

  deleteFrom(table: string): string {
    return `DELETE t FROM ${table} t`;
  }

  definitionOf({ table, sql, columns, key, added, widened }: Layout): string[] {
    if (!table) return [this.tableDefinition(sql, columns, key)];
    const changes = [
      ...added.map((column) => `ADD COLUMN ${this.columnDefinition(column)}`),
      ...widened.map((column) => `MODIFY COLUMN ${this.#widenedDefinition(column, column.existing)}`),
    ];
    return changes.length > 0 ? [`ALTER TABLE ${sql} ${changes.join(', ')}`] : [];
  }

  tableDefinition(name: string, columns: readonly SqlColumn[], key: readonly SqlColumn[]): string {
    const items = columns.map((column) => this.columnDefinition(column));
    return `${createTable(this, name, items, key)} ENGINE = InnoDB ROW_FORMAT = DYNAMIC`;
  }

  columnDefinition(column: SqlColumn): string {
    const required = column.field.nullable === false ? ' NOT NULL' : '';
    return `${backQuoted(column.name)} ${this.fullType(column)}${required}${this.#comment(column)}`;
  }

  fullType({ type, collation }: SqlColumn): string {
    return type + (collation ?? (/^(varchar|longtext)/.test(type) ? ` COLLATE ${this.#collation}` : ''));
  }

  #widenedDefinition(column: SqlColumn, { attributes = '' }: TableColumn): string {
    // MariaDB wants a CHECK last.
    const rest = attributes.replace(COMMENT, '').replace(/(?= CHECK \(.*\)$)|$/, () => this.#comment(column));
    return `${backQuoted(column.name)} ${column.type}${rest}`;
  }

  #comment(column: SqlColumn): string {
    const note = noteOf(this, column);
    const { label, description = '', ...essentials } = note;
    const room = MOST_COMMENT_LENGTH - commentText(essentials).length - 2;
    const shortened = {
      ...essentials,
      description: `${description.replace(NOT_IN_NAMES, '').slice(0, Math.max(0, room))}…`,
    };
    const comment = commentText(commentText(note).length <= MOST_COMMENT_LENGTH ? note : shortened);
    return comment && ` COMMENT ${literal(comment)}`;
  }
}
