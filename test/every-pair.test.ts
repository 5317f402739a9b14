import { AWKWARD_NAMES, EDGE_VALUES } from '@decant/testkit';
import { audit, copy, diff, fromRecords, source } from 'decant';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { collect, scratch } from './helpers.ts';
import { startMongo } from './servers/mongo.ts';
import { startMysql } from './servers/mysql.ts';
import { startPostgres } from './servers/postgres.ts';
import { lacks, type TestServer } from './servers/server.ts';

const SERVERS = { postgres: startPostgres, mysqld: startMysql, mongod: startMongo };
const STORES = ['csv', 'json', 'db', 'postgres', 'mysqld', 'mongod'];
const isMissing = (store: string) => store in SERVERS && lacks(store);

const COLUMNS = [
  ['id', 'integer', Array.from({ length: 12 }, (_, row) => row + 1)],
  ...Object.entries(EDGE_VALUES).map(([type, values]) => [type, type, values]),
  ['signed', 'integer', [2n ** 63n - 1n, -(2n ** 63n), 0]],
  ['nulls', 'string', ['', null, 'NULL', '\\N', 'x']],
  ...AWKWARD_NAMES.map((name) => [name, 'string', [`in ${name}`]]),
];
const FIELDS = COLUMNS.map(([name, type]) => ({ name, type }));
const ROWS = COLUMNS[0][2].map((_, row) => COLUMNS.map(([, , values]) => values[row] ?? null));

const servers = new Map<string, TestServer>();
beforeAll(async () => {
  for (const [name, start] of Object.entries(SERVERS)) if (!isMissing(name)) servers.set(name, await start());
}, 120_000);
afterAll(() => Promise.all([...servers.values()].map((server) => server.stop())));

async function newLocation(store: string) {
  return servers.has(store)
    ? `${await servers.get(store).createDatabase()}#t`
    : scratch()(store === 'db' ? 't.db#t' : `t.${store}`);
}

describe.each(STORES)('from %s', (from) => {
  for (const to of STORES) {
    test.skipIf(isMissing(from) || isMissing(to))(`to ${to}, edge values arrive unchanged`, async () => {
      const [first, second] = [await newLocation(from), await newLocation(to)];
      const original = fromRecords(ROWS, { fields: FIELDS });
      await copy(original, first);
      await copy(first, second);
      expect(await diff(original, second, { key: ['id'] })).toMatchObject({ changed: [], equal: true });
      // Spelt out, in case the comparison should forgive too much.
      const records = await collect(source(second, { decimals: 'string' }).records());
      const texts = (name: string) =>
        records.sort((a, b) => a.id - b.id).map((record) => record[name] && String(record[name]));
      expect(Object.keys(records[0])).toEqual(FIELDS.map(({ name }) => name));
      expect(texts('nulls').slice(0, 5)).toEqual(['', null, 'NULL', '\\N', 'x']);
      expect(texts('string')).toEqual(EDGE_VALUES.string);
      expect([texts('signed')[0], texts('integer')[8], texts('decimal')[4], texts('float')[4]]).toEqual([
        '9223372036854775807',
        '18446744073709551615',
        '12345678901234567890.123456789012345678',
        '1.7976931348623157e+308',
      ]);
      expect(texts('datetime').slice(2, 4)).toEqual(['0001-01-01T00:00:00', '9999-12-31T23:59:59.999999']);
    });
  }
});

for (const store of STORES.slice(1)) {
  test.skipIf(isMissing(store))(`real data audits the same from ${store} as from CSV`, async () => {
    for (const name of ['birdstrikes.csv', 'airports.csv', 'seattle-weather-hourly-normals.csv']) {
      const [file, location] = [`node_modules/vega-datasets/data/${name}`, await newLocation(store)];
      await copy(file, location);
      // Lines in a file are rows in a store, and doubles round by where the batches end.
      const figuresOf = async (from: string) =>
        JSON.stringify(
          (await audit(from)).fields,
          (key, value) => (key === 'lines' ? undefined : key === 'deviation' ? value?.toPrecision(12) : value),
          1,
        );
      expect(await figuresOf(location)).toBe(await figuresOf(file));
    }
  });
}

for (const store of STORES.filter((name) => name !== 'json')) {
  test.skipIf(isMissing(store))(`${store} refuses to mix currencies`, async () => {
    const [path, location] = [
      scratch({ 'usd.csv': 'id,p\n1,$5.00\n', 'eur.csv': 'id,p\n2,€5.00\n' }),
      await newLocation(store),
    ];
    await copy(path('usd.csv'), location);
    await expect(copy(path('eur.csv'), location, { mode: 'append' })).rejects.toThrow(/in \$, but the source is in €/);
  });
}

for (const store of STORES.slice(2)) {
  test.skipIf(isMissing(store))(`${store} remembers that days come first, and says when it goes by that`, async () => {
    const [path, location] = [
      scratch({ 'a.csv': 'id,day\n1,25/03/2024\n', 'b.csv': 'id,day\n2,04/05/2024\n' }),
      await newLocation(store),
    ];
    await copy(path('a.csv'), location);
    const { notices } = await copy(path('b.csv'), location, { mode: 'append' });
    expect(notices.filter(({ field }) => field === 'day')).toMatchObject([{ code: 'TYPED_BY_TARGET' }]);
    expect((await collect(source(location).records())).map(({ day }) => day)).toEqual(['2024-03-25', '2024-05-04']);
  });
}
