// The statements that move staged rows (as s) into an existing table (as t).
import type { Reference, SqlColumn } from '../contracts.ts';
import type { Layout, LoadColumn } from './layout.ts';

/** The staged column that counts the rows, from 0. */
export const ROW_NUMBER: SqlColumn = { name: 'n', type: 'bigint', field: { name: 'n', type: 'integer' } };

/** A column as it is staged: under a plain name that can't clash with `ROW_NUMBER`. */
export function stagedColumn(layout: Layout, column: LoadColumn): SqlColumn {
  const { type, collation, timeStyle, field } = column;
  const name = `c${layout.columns.indexOf(column)}`;
  return { name, type, collation, timeStyle, field: { ...field, primaryKey: layout.key.includes(column) } };
}

/** A statement that writes those staged rows that meet a condition. */
export type RowStatement = (condition?: string) => string;

function allOf(conditions: readonly (string | undefined)[]): string {
  return conditions.filter(Boolean).join(' AND ');
}

function where(...conditions: (string | undefined)[]): string {
  return conditions.some(Boolean) ? ` WHERE ${allOf(conditions)}` : '';
}

export class MergeSql {
  readonly #layout: Layout;
  readonly #staged: string;
  readonly #retained: string | undefined;
  readonly #references: readonly Reference[];

  /** `retained` holds the keys of rows that stay, though they are not staged. */
  constructor(layout: Layout, staged: string, retained?: string) {
    this.#layout = layout;
    this.#staged = staged;
    this.#retained = retained;
    this.#references = layout.table?.references ?? [];
  }

  get refersToItself(): boolean {
    return this.#references.some(({ table }) => table === this.#layout.sql);
  }

  /** Deletes the rows that are to go, except those that other rows refer to. Nothing if none are to go. */
  get deletion(): string | undefined {
    const { dialect, request, sql } = this.#layout;
    if (request.mode !== 'replace' && !request.deleteMissing) return undefined;
    const childless = this.#references.map((reference) => `NOT ${this.#hasChildren(reference)}`);
    return dialect.deleteFrom(sql) + where(this.#isVanished, ...childless);
  }

  get writes(): RowStatement[] {
    const update = this.#layout.matchesRows ? this.#update() : undefined;
    // MariaDB refuses such an INSERT even if it has no rows.
    if (this.#layout.lacking.length > 0) return update ? [update] : [];
    if (!update) return [this.#insert()];
    // An updated row may give up a unique value that a new one takes; or, in a tree, come to point at a new one.
    return this.refersToItself ? [this.#insert(), update] : [update, this.#insert()];
  }

  /** Finds what a row that is to go is referred to by. */
  orphaning(reference: Reference): string {
    return this.#findReferred(reference, this.#layout.sql, '', this.#isVanished);
  }

  /** Finds a value that rows refer to and that the update would change. Nothing if it can't. */
  repointing(reference: Reference): string | undefined {
    const { columns, key, matchesRows, sql, request } = this.#layout;
    const changes = reference.parentColumns.flatMap((name) => {
      const column = columns.find((loaded) => loaded.name === name);
      if (!column)
        return request.mode === 'replace' && this.#resets.some((reset) => reset.name === name) ? ['1 = 1'] : [];
      return key.includes(column) ? [] : [`${this.#s(column)} IS NULL OR ${this.#t(name)} <> ${this.#s(column)}`];
    });
    if (!matchesRows || key.length === 0 || changes.length === 0) return undefined;
    return this.#findReferred(
      reference,
      sql,
      ` JOIN ${this.#staged} s ON ${this.#sameKey}`,
      `(${changes.join(' OR ')})`,
    );
  }

  /** Finds the first staged row whose key the table has. */
  get collision(): string {
    const { key, sql } = this.#layout;
    const values = key.map((column) => this.#s(column)).join(', ');
    return `SELECT s.n, ${values} FROM ${this.#staged} s JOIN ${sql} t ON ${this.#sameKey} ORDER BY s.n LIMIT 1`;
  }

  /** Finds the first staged row whose key the table lacks. */
  get newcomer(): string {
    return `SELECT s.n FROM ${this.#staged} s${this.#onlyNew()} LIMIT 1`;
  }

  #onlyNew(condition?: string): string {
    const { dialect, key, sql } = this.#layout;
    // The table may have no index on the key. An inner join can then use that of the staged rows.
    const matched = `(SELECT DISTINCT s.n FROM ${sql} t JOIN ${this.#staged} s ON ${this.#sameKey}) m ON m.n = s.n`;
    const [join, found] = dialect.joinsOnlyByIndex
      ? [matched, 'm.n']
      : [`${sql} t ON ${this.#sameKey}`, this.#t(key[0].name)];
    return ` LEFT JOIN ${join}${where(`${found} IS NULL`, condition)} ORDER BY s.n`;
  }

  #findReferred(reference: Reference, table: string, join: string, condition: string | undefined): string {
    const values = reference.parentColumns.map((name) => this.#t(name)).join(', ');
    return `SELECT ${values} FROM ${table} t${join}${where(condition, this.#hasChildren(reference))} LIMIT 1`;
  }

  #t(name: string): string {
    return `t.${this.#layout.dialect.quote(name)}`;
  }

  #s(column: LoadColumn): string {
    return `s.${stagedColumn(this.#layout, column).name}`;
  }

  get #sameKey(): string {
    return allOf(this.#layout.key.map((column) => `${this.#t(column.name)} = ${this.#s(column)}`));
  }

  get #isVanished(): string | undefined {
    if (!this.#layout.matchesRows || this.#layout.key.length === 0) return undefined;
    const absentFrom = (table: string): string => `NOT EXISTS (SELECT 1 FROM ${table} s WHERE ${this.#sameKey})`;
    return allOf([absentFrom(this.#staged), this.#retained && absentFrom(this.#retained)]);
  }

  #hasChildren({ table, columns, parentColumns }: Reference): string {
    const { dialect, sql } = this.#layout;
    const [own, parent] = [columns, parentColumns].map((names) => names.map(dialect.quote));
    const pointsAt = (row: string): string => allOf(own.map((name, index) => `${row}${parent[index]} = c.${name}`));
    // A row that points at itself is no child. DISTINCT makes MySQL copy the rows, which it needs to delete among them.
    const children =
      table === sql ? `(SELECT DISTINCT ${own.join(', ')} FROM ${sql} c WHERE NOT (${pointsAt('c.')}))` : table;
    return `EXISTS (SELECT 1 FROM ${children} c WHERE ${pointsAt('t.')})`;
  }

  get #written(): LoadColumn[] {
    return this.#layout.columns.filter(({ existing }) => !existing?.isGenerated);
  }

  /** A replaced row keeps nothing of its old self but the number that a sequence gave it. */
  get #resets(): Layout['unfilled'] {
    return this.#layout.request.mode === 'replace' ? this.#layout.unfilled.filter(({ isSerial }) => !isSerial) : [];
  }

  #update(): RowStatement | undefined {
    const { dialect, key, sql } = this.#layout;
    // Keys that a collation takes as equal may still be spelt differently.
    const respells = ({ field }: LoadColumn): boolean => field.type === 'string' && this.#references.length === 0;
    const changed = this.#written.filter((column) => !key.includes(column) || respells(column));
    const values = [
      ...changed.map((column) => [dialect.quote(column.name), this.#s(column)] as const),
      ...this.#resets.map(({ name, fallback }) => [dialect.quote(name), fallback ?? 'NULL'] as const),
    ];
    if (values.length === 0 || key.length === 0) return undefined;
    return (condition) => dialect.update(sql, this.#staged, allOf([this.#sameKey, condition]), values);
  }

  #insert(): RowStatement {
    const { dialect, key, matchesRows, sql } = this.#layout;
    const names = this.#written.map(({ name }) => dialect.quote(name)).join(', ');
    const values = this.#written.map((column) => this.#s(column)).join(', ');
    const start = `INSERT INTO ${sql} (${names}) ${dialect.insertOption ?? ''}SELECT ${values} FROM ${this.#staged} s`;
    return (condition) => start + (matchesRows && key.length > 0 ? this.#onlyNew(condition) : where(condition));
  }
}
