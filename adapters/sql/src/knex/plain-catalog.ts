// What can be learnt about any database that knex reaches: from information_schema, or else from SQLite's pragmas.
import { type Field, type FieldType, given, isTemporal, quote, RunError } from '@decant/core';
import type { Knex } from 'knex';

/** knex trims names, splits them at dots and at " as ", and gives these signs a meaning of their own. */
const MANGLED = /^\s|\s$|^$|[.?*[\]]| as /i;

const TYPES: readonly (readonly [RegExp, FieldType])[] = [
  [/^(bool|boolean|bit)$/, 'boolean'],
  [/^(tiny|small|medium|big)?int(eger|\d)?\b/, 'integer'],
  [/^(decimal|numeric)/, 'decimal'],
  [/^(float|double|real)/, 'float'],
  [/^date$/, 'date'],
  [/^(timestamp with time zone|timestamptz|datetimeoffset)/, 'timestamp'],
  [/^((small)?datetime|timestamp)/, 'datetime'],
  [/^time( without time zone)?$/, 'time'],
  [/^jsonb?\b/, 'json'],
  [/binary|blob|bytea/, 'binary'],
];

export function isSqlite(knex: Knex): boolean {
  return knex.client.dialect === 'sqlite3';
}

export function checkName(name: string): void {
  if (!MANGLED.test(name)) return;
  throw new RunError('UNSUPPORTED', `knex would change the name ${quote(name)}.`, {
    hint: 'Use --rename, --names snake or a query.',
  });
}

function currentSchema(knex: Knex): Knex.Raw {
  return knex.raw(knex.client.dialect === 'mssql' ? 'SCHEMA_NAME()' : 'current_schema()');
}

export async function tableNames(knex: Knex): Promise<string[]> {
  const rows: { name: string }[] = isSqlite(knex)
    ? await knex('sqlite_master').where({ type: 'table' }).whereRaw("substr(name, 1, 7) <> 'sqlite_'").select('name')
    : await knex('information_schema.tables')
        .where({ table_type: 'BASE TABLE', table_schema: currentSchema(knex) })
        .select({ name: 'table_name' });
  return rows.map(({ name }) => name).sort();
}

interface ColumnRow {
  readonly name: string;
  readonly type: string;
  readonly length?: number | null;
  readonly digits?: number | null;
  readonly scale?: number | null;
  readonly fraction?: number | null;
}

function fieldOf({ name, type: own, length, digits, scale, fraction }: ColumnRow): Field {
  const nativeType = own.toLowerCase();
  const type = TYPES.find(([pattern]) => pattern.test(nativeType))?.[1] ?? 'string';
  const limit = (number: number | null | undefined): number | undefined =>
    number == null || number < 0 ? undefined : Number(number);
  return given({
    name,
    type,
    nativeType,
    maxLength: type === 'string' ? limit(length) : undefined,
    precision: type === 'decimal' ? limit(digits) : undefined,
    scale: type === 'decimal' ? limit(scale) : isTemporal(type) && type !== 'date' ? limit(fraction) : undefined,
  });
}

/** None if there is no such table. */
export async function fieldsOf(knex: Knex, table: string): Promise<Field[]> {
  const rows: ColumnRow[] = isSqlite(knex)
    ? await knex.select('name', 'type').from(knex.raw('pragma_table_info(?)', [table]))
    : await knex('information_schema.columns')
        .where({ table_schema: currentSchema(knex), table_name: table })
        .orderBy('ordinal_position')
        .select({
          name: 'column_name',
          type: 'data_type',
          length: 'character_maximum_length',
          digits: 'numeric_precision',
          scale: 'numeric_scale',
          fraction: 'datetime_precision',
        });
  return rows.map(fieldOf);
}

/** Whether deleting the table's rows would change those of another. */
export async function cascades(knex: Knex, table: string): Promise<boolean> {
  const harmless = ['NO ACTION', 'RESTRICT'];
  const references: Knex.QueryBuilder = isSqlite(knex)
    ? knex
        .fromRaw('sqlite_master m, pragma_foreign_key_list(m.name) k')
        .whereRaw('k."table" = ? COLLATE NOCASE', [table])
        .whereNotIn('k.on_delete', harmless)
    : knex('information_schema.referential_constraints as r')
        .join('information_schema.table_constraints as c', {
          'c.constraint_name': 'r.unique_constraint_name',
          'c.constraint_schema': 'r.unique_constraint_schema',
        })
        .where({ 'c.table_schema': currentSchema(knex), 'c.table_name': table })
        .whereNotIn('r.delete_rule', harmless);
  return (await references.select(knex.raw('1 AS found'))).length > 0;
}
