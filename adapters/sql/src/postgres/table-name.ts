import { quote, RunError } from '@decant/core';
import { doubleQuoted } from '../standard-sql.ts';

export const MOST_NAME_BYTES = 63;
const QUOTED = '"(?:[^"]|"")+"';
const QUALIFIED = new RegExp(`^(${QUOTED}|[^."]+)\\.(.+)$`, 's');
const WHOLLY_QUOTED = new RegExp(`^${QUOTED}$`, 's');

function unquoted(name: string): string {
  return WHOLLY_QUOTED.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name;
}

/** `orders`, `sales.orders` or `"sales.2024"`. Letters keep their case with or without quotes. */
export function parseTableName(dataset: string): { schema?: string; table: string } {
  const [, schema, table] = QUALIFIED.exec(dataset) ?? [];
  return schema === undefined ? { table: unquoted(dataset) } : { schema: unquoted(schema), table: unquoted(table) };
}

/** The name of a table outside the search path. */
export function qualifiedName(schema: string, table: string): string {
  return [schema, table].map((name) => (/[."]/.test(name) ? doubleQuoted(name) : name)).join('.');
}

export function checkNotCut(name: string): void {
  if (Buffer.byteLength(name) <= MOST_NAME_BYTES) return;
  throw new RunError('INVALID_OPTION', `PostgreSQL would cut the name ${quote(name)} to ${MOST_NAME_BYTES} bytes.`);
}

export function sqlName(schema: string, table: string): string {
  return `${doubleQuoted(schema)}.${doubleQuoted(table)}`;
}
