import type { Readable } from 'node:stream';
import {
  type Column,
  DataError,
  type Field,
  isTemporal,
  namesOf,
  parseJson,
  type RawBatch,
  type ReadRequest,
  RecordCollector,
  type Table,
  textOf,
} from '@decant/core';
import type { Knex } from 'knex';
import { numbered, selectedOf } from '../read-table.ts';
import { RowRuns } from '../row-runs.ts';
import { checkName, fieldsOf, isSqlite } from './plain-catalog.ts';

type Cell = string | number | boolean | Uint8Array | null;

/** Libraries round these, or read them in the process's zone, so the database is asked for their text. */
function selectionOf(knex: Knex, { name, type }: Field, alias: string): Knex.Raw {
  if (type !== 'integer' && type !== 'decimal' && type !== 'json' && !isTemporal(type))
    return knex.raw('?? AS ??', [name, alias]);
  // Some versions of SQLite write a double with only 15 digits.
  if (type === 'decimal' && isSqlite(knex))
    return knex.raw("iif(typeof(:name:) = 'real', :name:, CAST(:name: AS TEXT)) AS :alias:", { name, alias });
  // Style 126 is ISO 8601.
  const cast = knex.client.dialect === 'mssql' ? 'CONVERT(NVARCHAR(MAX), ??, 126)' : 'CAST(?? AS VARCHAR)';
  return knex.raw(`${cast} AS ??`, [name, alias]);
}

/** knex frees its connection when the stream closes, and throws where nobody can catch it if it is destroyed by then. */
async function* recordsOf<T = Record<string, unknown>>(stream: Readable): AsyncGenerator<T> {
  const closed = new Promise((resolve) => stream.once('close', resolve));
  try {
    yield* stream;
  } finally {
    stream.destroy();
    await closed;
  }
}

export async function plainTable(knex: Knex, request: ReadRequest): Promise<Table> {
  const { dataset = '', limit } = request;
  const fields = await fieldsOf(knex, dataset);
  const wanted = selectedOf(fields, ({ name }) => name, request);
  namesOf(wanted).forEach(checkName);
  async function* runs(): AsyncGenerator<Column[]> {
    const rows = new RowRuns<Cell>(
      wanted.map(
        ({ type }) =>
          (cell) =>
            cell instanceof Uint8Array ? new Uint8Array(cell) : type === 'json' ? parseJson(String(cell)) : cell,
      ),
    );
    const query = knex(dataset).select(wanted.map((field, index) => selectionOf(knex, field, `c${index}`)));
    for await (const record of recordsOf<Record<string, Cell>>(
      (limit === undefined ? query : query.limit(limit)).stream(),
    )) {
      if (rows.add(wanted.map((_, index) => record[`c${index}`]))) yield rows.take();
    }
    if (!rows.isEmpty) yield rows.take();
  }
  return {
    fields: fields.map(
      (field): Field => (field.type === 'decimal' ? { ...field, spelling: { decimalMark: '.' } } : field),
    ),
    batches: () => numbered(namesOf(wanted), runs()),
  };
}

function checkExact(record: Record<string, unknown>, row: number): void {
  for (const [field, value] of Object.entries(record)) {
    if (value instanceof Date || (Number.isInteger(value) && !Number.isSafeInteger(value))) {
      const reason = `The database's library gives a ${value instanceof Date ? 'Date' : 'double'} here, which may not be exact.`;
      throw new DataError('BAD_VALUE', reason, { row, field, hint: 'Cast the column to text in the query.' });
    }
  }
}

export function plainQuery(knex: Knex, sql: string, { parameters = [] }: ReadRequest): Table {
  const bindings = parameters.map((value) =>
    value instanceof Uint8Array
      ? Buffer.from(value)
      : value === null || typeof value === 'number' || typeof value === 'boolean'
        ? value
        : textOf(value),
  );
  return {
    isOneShot: true,
    async *batches(): AsyncGenerator<RawBatch> {
      const collector = new RecordCollector();
      let row = 0;
      for await (const record of recordsOf(knex.raw(sql, bindings).stream())) {
        checkExact(record, ++row);
        if (collector.add({ ...record })) yield collector.flush();
      }
      yield collector.flush();
    },
  };
}
