import { Decimal, execute, fromRecords, pipeline, query, sql, target } from 'decant';
import { Temporal } from 'temporal-polyfill';
import { expect, test } from 'vitest';
import { useBigQuery } from '../../../adapters/bigquery/test/bigquery-server.ts';
import { outputOf, watchSql } from './outside-helpers.ts';

const { createDataset, jobs, results } = useBigQuery();

const NO_ROWS = { fields: [], rows: [], polls: 0 };
const parametersSent = () =>
  [...jobs.values()].map(({ configuration }) =>
    configuration.query?.queryParameters?.map(
      ({ parameterType, parameterValue }) => `${parameterType.type} ${parameterValue.value}`,
    ),
  );

test('a query runs for each batch, with its values as parameters', async () => {
  const { url } = createDataset();
  const fields = [{ name: 'total', type: 'NUMERIC' }];
  results.set('SELECT total FROM `my orders` WHERE id IN (?, ?)', { fields, rows: [{ f: [{ v: '1.5' }] }] });
  results.set('SELECT total FROM `my orders` WHERE id IN (?)', { fields, rows: [{ f: [{ v: '2' }] }] });
  const build = (rows) => sql`SELECT total FROM ${sql.identifier('my orders')} WHERE id IN ${rows.map(({ id }) => id)}`;
  const ids = fromRecords([{ id: 1 }, { id: 2 }, { id: 9007199254740993n }]);
  const { types, rows } = await outputOf(ids, query(url, build, { batchSize: 2 }));
  expect([types, rows]).toEqual([['decimal'], [[1.5], [2]]]);
  expect(parametersSent()).toEqual([['INT64 1', 'INT64 2'], ['INT64 9007199254740993']]);
});

test('a statement runs after the load, with a type for each value, and both are published', async () => {
  const { id, url } = createDataset();
  const text = 'CALL note(?, ?, ?, ?, ?, ?, NULL, ?)';
  results.set(text, NO_ROWS);
  const values = [
    2n ** 70n,
    new Decimal('0.12345678901234567891'),
    sql.typed(19.99, 'decimal'),
    Temporal.PlainDate.from('2020-01-31'),
    new Date(0),
    { n: 9007199254740993n },
    null,
    sql.typed(null, 'date'),
  ];
  const messages = watchSql();
  await pipeline([
    fromRecords([{ a: 1 }]),
    execute(url, sql`CALL note(${sql.join(values)})`),
    target(`${url}#t`),
  ]).run();
  expect(parametersSent()[1]).toEqual([
    'NUMERIC 1180591620717411303424',
    'BIGNUMERIC 0.12345678901234567891',
    'NUMERIC 19.99',
    'DATE 2020-01-31',
    'TIMESTAMP 1970-01-01T00:00:00.000Z',
    'JSON {"n":9007199254740993}',
    'DATE undefined',
  ]);
  expect(messages.map(({ sql }) => sql)).toEqual([`/* Load job into \`shop.${id}.t\`, WRITE_EMPTY */`, text]);
});

test.each([
  [sql`DELETE FROM t WHERE true`, 'must be one SELECT'],
  [sql`SELECT * FROM ${sql.identifier('other.t')}`, "doesn't allow"],
  [sql`SELECT ${10n ** 40n}`, 'exactly'],
  [sql`SELECT 1 IN ${Array(10_001).fill(1)}`, 'BigQuery takes 10,000 values'],
])('a query is refused before it costs anything: %#', async (statement, message) => {
  results.set('DELETE FROM t WHERE true', NO_ROWS);
  await expect(outputOf(query(createDataset().url, statement))).rejects.toThrow(message);
  expect(jobs.size).toBe(0);
});
