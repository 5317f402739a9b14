import { describedColumn, keyPart } from '../columns/column.ts';
import { noteInComment } from '../columns/note.ts';
import type { Reference, TableColumn, TableShape } from '../contracts.ts';
import type { PostgresClient } from './client.ts';
import { postgresDialect } from './dialect.ts';
import { SHARED_TABLE } from './parts/names.ts';
import { parseTableName, qualifiedName, sqlName } from './table-name.ts';

interface Relation {
  readonly oid: number;
  readonly schema: string;
  readonly name: string;
  readonly visible: boolean;
}

interface ColumnRow {
  readonly name: string;
  readonly type: string;
  readonly collation: string | null;
  readonly required: boolean;
  readonly defaulted: boolean;
  readonly generated: boolean;
  readonly sequence: string | null;
  readonly comment: string | null;
  /** Of money, which depends on the locale. */
  readonly scale: number | null;
}

const RELATIONS = 'pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace';
const RELATION = 'c.oid::int8 AS oid, n.nspname AS schema, c.relname AS name, pg_table_is_visible(c.oid) AS visible';

function namesIn(table: string, numbers: string): string {
  return `ARRAY(SELECT a.attname FROM unnest(${numbers}) WITH ORDINALITY u(number, place)
    JOIN pg_attribute a ON a.attrelid = ${table} AND a.attnum = u.number ORDER BY u.place)`;
}

/** Comparing as `name` alone would cut what is wanted to 63 bytes. A name that exists as written wins. */
const FIND = `
  SELECT ${RELATION}, c.relkind AS kind,
    (SELECT ${namesIn('c.oid', 'k.conkey')} FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'p') AS key
  FROM ${RELATIONS}
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relname IN ($1::text::name, $3::text::name) AND (
    c.relname::text = $1 AND pg_table_is_visible(c.oid)
    OR c.relname::text = $3 AND coalesce(n.nspname::text = $2, pg_table_is_visible(c.oid)))
  ORDER BY c.relname::text = $1 DESC LIMIT 1`;

/** A domain counts as the type beneath it. */
const COLUMNS = `
  WITH RECURSIVE base(number, type, modifier, defaulted) AS (
    SELECT attnum, atttypid, atttypmod, atthasdef OR attidentity <> '' FROM pg_attribute
    WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT number, t.typbasetype, t.typtypmod, defaulted OR t.typdefault IS NOT NULL
    FROM base JOIN pg_type t ON t.oid = base.type WHERE t.typtype = 'd'
  )
  SELECT a.attname AS name, format_type(base.type, base.modifier) AS type, a.attnotnull AS required, base.defaulted,
    a.attgenerated <> '' AS generated, col_description(a.attrelid, a.attnum) AS comment,
    CASE WHEN t.typname = 'money' THEN scale(0::money::numeric) END AS scale,
    (SELECT format('%s.%I', l.collnamespace::regnamespace, l.collname) FROM pg_collation l
      WHERE l.oid = a.attcollation AND l.oid <> t.typcollation) AS collation,
    (SELECT s.seqrelid::regclass::text FROM pg_sequence s WHERE t.typcategory = 'N' AND s.seqrelid IN (
      SELECT d.objid FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.refclassid = d.classid
        AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum AND d.deptype = 'i'
      UNION ALL
      SELECT d.refobjid FROM pg_attrdef f JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
      WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum AND pg_get_expr(f.adbin, f.adrelid) LIKE 'nextval(%::regclass)'
    ) LIMIT 1) AS sequence
  FROM base JOIN pg_type t ON t.oid = base.type AND t.typtype <> 'd'
  JOIN pg_attribute a ON a.attrelid = $1 AND a.attnum = base.number ORDER BY a.attnum`;

/** A partition inherits its parent's foreign keys, and is covered by them. */
const REFERENCES = `
  SELECT ${RELATION}, ${namesIn('k.conrelid', 'k.conkey')} AS columns, ${namesIn('k.confrelid', 'k.confkey')} AS parent
  FROM ${RELATIONS} JOIN pg_constraint k ON k.conrelid = c.oid
  WHERE k.contype = 'f' AND k.confrelid = $1
    AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.confrelid = k.confrelid)
  ORDER BY k.oid`;

const TABLES = `
  SELECT ${RELATION}, ARRAY(SELECT k.confrelid::int8 FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'f') AS parents
  FROM ${RELATIONS}
  WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND c.relname !~ '${SHARED_TABLE}'
    AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
  ORDER BY visible DESC, n.nspname, c.relname`;

const KINDS = { r: 'TABLE', p: 'TABLE', v: 'VIEW', m: 'MATERIALIZED VIEW', f: 'FOREIGN TABLE' } as const;

async function records<T>(client: PostgresClient, sql: string, values: readonly unknown[] = []): Promise<T[]> {
  const { rows } = await client.lookUp(`SELECT to_json(r) FROM (${sql}) r`, values);
  return rows.map(([json]) => JSON.parse(json ?? ''));
}

function datasetOf({ schema, name, visible }: Relation): string {
  return visible ? name : qualifiedName(schema, name);
}

export async function tablesIn(client: PostgresClient): Promise<Map<string, string[]>> {
  const tables = await records<Relation & { parents: number[] }>(client, TABLES);
  const names = new Map(tables.map((table) => [table.oid, datasetOf(table)]));
  return new Map(tables.map((table) => [datasetOf(table), table.parents.flatMap((oid) => names.get(oid) ?? [])]));
}

function columnOf(row: ColumnRow, key: readonly string[]): TableColumn {
  const { name, type, required, comment, scale } = row;
  const entry = { name, type, note: noteInComment(comment ?? ''), nullable: !required, primaryKey: keyPart(key, name) };
  const column = describedColumn(postgresDialect, entry);
  return {
    ...column,
    field: scale === null ? column.field : { ...column.field, scale },
    collation: row.collation === null ? undefined : ` COLLATE ${row.collation}`,
    fallback: row.defaulted ? 'DEFAULT' : undefined,
    isGenerated: row.generated,
    isSerial: row.sequence !== null,
    sequence: row.sequence ?? undefined,
  };
}

export async function describeTable(client: PostgresClient, dataset: string): Promise<TableShape | undefined> {
  const { schema, table } = parseTableName(dataset);
  type Found = Relation & { kind: keyof typeof KINDS; key: string[] | null };
  const [found] = await records<Found>(client, FIND, [dataset, schema ?? null, table]);
  if (!found) return undefined;
  const columns = await records<ColumnRow>(client, COLUMNS, [found.oid]);
  const children = await records<Relation & { columns: string[]; parent: string[] }>(client, REFERENCES, [found.oid]);
  return {
    sql: sqlName(found.schema, found.name),
    kind: KINDS[found.kind],
    columns: columns.map((row) => columnOf(row, found.key ?? [])),
    references: children.map(
      (child): Reference => ({
        dataset: datasetOf(child),
        table: sqlName(child.schema, child.name),
        columns: child.columns,
        parentColumns: child.parent,
      }),
    ),
  };
}
