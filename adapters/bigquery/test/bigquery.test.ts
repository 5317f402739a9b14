import { inspect } from 'node:util';
import { conformanceTests } from '@decant/testkit';
import { copy, Decimal, fromRecords, openStore, preview, target } from 'decant';
import { describe, expect, test } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { Answer, refusal, TOKEN } from '../../../test/servers/google.ts';
import { type StoredTable, useBigQuery } from './bigquery-server.ts';

const { google, createDataset, jobs, results } = useBigQuery();

const row = (...values: unknown[]) => ({ f: values.map((v) => ({ v })) });
const ids = (...values: number[]): StoredTable => ({
  fields: [{ name: 'id', type: 'INTEGER' }],
  rows: values.map((id) => row(String(id))),
});
const nested = (): StoredTable => ({
  fields: [
    { name: 'tags', type: 'STRING', mode: 'REPEATED' },
    {
      name: 'order',
      type: 'RECORD',
      fields: [
        { name: 'id', type: 'INTEGER' },
        { name: 'total', type: 'NUMERIC', precision: '25', scale: '2' },
        { name: 'at', type: 'TIMESTAMP' },
      ],
    },
  ],
  rows: [row([{ v: 'a' }], row('9007199254740993', '12345678901234567890.25', '-1')), row([], null)],
});
const ORDER = {
  id: 9007199254740993n,
  total: new Decimal('12345678901234567890.25'),
  at: '1969-12-31T23:59:59.999999Z',
};

describe('conformance', () => {
  const createStore = () => openStore(createDataset().url);
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
});

describe('reading', () => {
  test('keeps nested records, or flattens them', async () => {
    const { url } = createDataset({ t: nested() });
    expect((await readAll(url)).rows).toEqual([
      [['a'], ORDER],
      [[], null],
    ]);
    const flat = await readAll(url, { expand: true });
    expect(flat.names).toEqual(['tags', 'order.id', 'order.total', 'order.at']);
    expect(flat.rows[0]).toEqual([['a'], ...Object.values(ORDER)]);
  });

  test('previews a table with one small page and no job', async () => {
    const { url } = createDataset({ t: ids(...Array.from({ length: 20_000 }, (_, id) => id)) });
    expect((await preview(url, { rows: 1 })).rows).toEqual([[0]]);
    const pages = google.calls.filter(({ url }) => url.pathname.endsWith('/data'));
    expect([pages.map(({ url }) => url.searchParams.get('maxResults')), jobs.size]).toEqual([['1000'], 0]);
  });

  test('a listing that ends early is an error', async () => {
    const { url } = createDataset({ t: ids(1, 2) });
    google.fault = ({ url }) =>
      url.pathname.endsWith('/data') ? new Answer(200, { totalRows: '2', rows: [row('1')] }) : undefined;
    await expect(readAll(url)).rejects.toThrow('1 of 2 rows');
  });

  test('runs a query once, with its parameters as they are, though an answer is lost', async () => {
    const { url } = createDataset();
    const query = 'SELECT id FROM t WHERE a = ? AND b = ?';
    results.set(query, ids(5));
    let starts = 0;
    google.fault = ({ body }) => (body.includes('jobId') && starts++ === 0 ? 'lost' : undefined);
    expect((await readAll(`${url}?billing=payer`, { query, parameters: ["{{projectId}}'", 2n ** 60n] })).rows).toEqual([
      [5],
    ]);
    expect([...jobs.values()].map(({ configuration }) => configuration.query.queryParameters)).toEqual([
      [
        { parameterType: { type: 'STRING' }, parameterValue: { value: "{{projectId}}'" } },
        { parameterType: { type: 'INT64' }, parameterValue: { value: '1152921504606846976' } },
      ],
    ]);
    expect(google.calls.find(({ method }) => method === 'POST')?.url.pathname).toBe('/projects/payer/jobs');
  });

  test('refuses a query that would change something', async () => {
    results.set('DELETE t WHERE true', ids());
    await expect(readAll(createDataset().url, { query: 'DELETE t WHERE true' })).rejects.toThrow('one SELECT');
    expect(jobs.size).toBe(0);
  });

  test('cancels a query when the run is stopped', async () => {
    results.set('SELECT slow', { ...ids(), polls: Number.POSITIVE_INFINITY });
    const stop = new AbortController();
    google.fault = () => void (jobs.size > 0 && stop.abort());
    const reading = preview(createDataset().url, { query: 'SELECT slow', signal: stop.signal });
    await expect(reading).rejects.toMatchObject({ code: 'ABORTED' });
    await expect.poll(() => google.calls.at(-1)?.url.pathname).toMatch(/\/cancel$/);
  });

  test('reads a view with a query, and does not write it', async () => {
    const { url, id } = createDataset({ v: { ...ids(), type: 'VIEW' } });
    results.set(`SELECT * FROM \`shop.${id}.v\``, ids(1));
    expect((await readAll(url)).rows).toEqual([[1]]);
    await expect(copy(fromRecords([{ id: 1 }]), `${url}#v`, { mode: 'append' })).rejects.toThrow('of type VIEW');
  });
});

describe('writing', () => {
  test('gives each column the narrowest type that holds all of it', async () => {
    const { url, tables } = createDataset();
    const records = [
      { n: 1, big: 1, price: 1.5, fine: 1.5, at: '2024-01-01T00:00:00', 'a b': 'x' },
      { n: 2, big: 2n ** 64n, price: 2.5, fine: 0.1234567891, at: '2024-01-01T00:00:00.1234567', 'a b': 'y' },
    ];
    const { notices } = await copy(fromRecords(records), `${url}#t`, { types: { price: 'decimal', fine: 'decimal' } });
    expect(tables.get('t')?.fields.map(({ name, type }) => `${name} ${type}`)).toEqual([
      ...['n INTEGER', 'big BIGNUMERIC', 'price NUMERIC', 'fine BIGNUMERIC', 'at STRING', 'a_b STRING'],
    ]);
    expect(notices.map(({ code }) => code)).toEqual(['COLUMN_RENAMED', 'STORED_AS_TEXT']);
    expect((await readAll(url)).rows).toEqual(records.map(Object.values));
  });

  test('loads nested records into a table that has them', async () => {
    const { url, tables } = createDataset({ from: nested(), to: { ...nested(), rows: [] } });
    await copy(`${url}#from`, `${url}#to`, { mode: 'replace' });
    expect(tables.get('to')).toEqual(nested());
  });

  test.each([
    { order: { total: 0.125 } },
    { order: { other: 1 } },
    { order: { id: '007' } },
    { order: { at: '2024-01-01T00:00:00' } },
    { tags: ['a', null] },
    { tags: null },
  ])('refuses %j, which the table would change', async (record) => {
    const { url } = createDataset({ t: nested() });
    await expect(copy(fromRecords([record]), `${url}#t`, { mode: 'append' })).rejects.toThrow(
      /row 1, field .* unchanged/,
    );
    expect(jobs.size).toBe(0);
  });

  test('--evolve adds a column', async () => {
    const { url } = createDataset({ t: ids(1) });
    await copy(fromRecords([{ id: 2, note: 'x' }]), `${url}#t`, { mode: 'append', evolve: true });
    expect((await readAll(url)).rows).toEqual([
      [1, null],
      [2, 'x'],
    ]);
  });

  test('loads each row once, in one job, though answers are lost', async () => {
    const { url } = createDataset({ t: { fields: [...ids().fields, { name: 'text', type: 'STRING' }], rows: [] } });
    const records = Array.from({ length: 9000 }, (_, id) => ({ id, text: 'é'.repeat(500) }));
    const faults = [
      refusal(403, 'Too fast.', 'rateLimitExceeded'),
      'lost',
      refusal(503, 'Busy.'),
      undefined,
      'lost',
      undefined,
      undefined,
    ] as const;
    let count = 0;
    google.fault = () => faults[count++ % faults.length];
    await copy(fromRecords(records), `${url}#t`, { mode: 'append' });
    expect([(await readAll(url)).rows, jobs.size]).toEqual([records.map(Object.values), 1]);
  });

  test('finds its job when every answer to the last piece is lost', async () => {
    const { url, tables } = createDataset({ t: ids(1) });
    google.fault = ({ method }) => (method === 'PUT' ? 'lost' : undefined);
    await copy(fromRecords([{ id: 2 }]), `${url}#t`, { mode: 'append' });
    expect(tables.get('t')).toEqual(ids(1, 2));
  });

  test('a job that ends badly is an error', async () => {
    const { url } = createDataset();
    const status = { state: 'DONE', errorResult: { reason: 'quotaExceeded', message: 'Too many loads.' } };
    google.fault = ({ url }) => (url.pathname.includes('/jobs/') ? new Answer(200, { status }) : undefined);
    await expect(copy(fromRecords([{ id: 1 }]), `${url}#t`)).rejects.toThrow('job failed: Too many loads.');
  });

  test('stops if the columns change before the commit', async () => {
    const { url, tables } = createDataset({ t: ids(1) });
    const output = target(`${url}#t`, { mode: 'replace' });
    await output.append({ id: 2 });
    await output.prepare();
    tables.set('t', nested());
    await expect(output.commit()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    expect(jobs.size).toBe(0);
  });

  test('sends its token to no other origin', async () => {
    const location = google.origin.replace('127.0.0.1', 'localhost');
    google.fault = ({ method }) => (method === 'POST' ? new Answer(200, '', { location }) : undefined);
    await expect(copy(fromRecords([{ id: 1 }]), `${createDataset().url}#t`)).rejects.toThrow('no address of its own');
  });
});

test('follows no redirect', async () => {
  google.fault = () => new Answer(307, '', { location: `${google.origin}/elsewhere` });
  await expect(readAll('bigquery://shop/d#t')).rejects.toThrow('307');
  expect(google.calls).toHaveLength(1);
});

test('names what is missing or refused, and shows no token', async () => {
  await expect(readAll('bigquery://shop#t')).rejects.toThrow('bigquery://project/dataset#table');
  await expect(copy(fromRecords([{ id: 1 }]), 'bigquery://shop/none#t')).rejects.toThrow('Not found: Dataset');
  google.fault = () => refusal(403, 'Access Denied', 'accessDenied');
  const error = await readAll('bigquery://shop/d#t').catch((error) => error);
  expect(error.message).toContain('BigQuery Job User');
  expect(inspect(error, { depth: 9 })).not.toContain(TOKEN);
  google.signOut();
  await expect(readAll('bigquery://shop/d#t')).rejects.toThrow('no Google credentials');
});
