import { readFileSync } from 'node:fs';
import { audit, copy, fromRecords } from 'decant';
import { auditOnWorkers, copyOnWorkers } from 'decant/service';
import { beforeAll, describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../../test/helpers.ts';
import { lacks } from '../../../../test/servers/server.ts';
import { orderFiles, rounded, useCluster } from './cluster.ts';

describe.skipIf(lacks('postgres') || lacks('redis-server'))('work on workers is like local work', () => {
  const cluster = useCluster();
  beforeAll(() => Promise.all([cluster.worker(), cluster.worker()]), 60_000);

  /** Copies both ways to the same table, from the same start, and gives the one outcome. */
  async function copyBothWays(from: string, options = {}, setUp = '') {
    const outcomes = [];
    for (const run of [copy, (...[a, b, c]) => copyOnWorkers(a, b, { ...c, redis: cluster.redis })]) {
      await cluster.sql(`DROP TABLE IF EXISTS t; ${setUp}`);
      const result = await run(from, 'env:SHOP#t', options).catch(({ name, code, message }) => ({
        name,
        code,
        message,
      }));
      const table = await readAll('env:SHOP#t').catch(({ code }) => code);
      outcomes.push({ result, table, rejects: options.rejects && readFileSync(options.rejects, 'utf8') });
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
    expect(await cluster.leftovers()).toEqual([]);
    return outcomes[1];
  }

  const MIXED = {
    'a.csv': `Title\n\nid,Paid On,amount,note\n1,01/02/2024,5,x\n2,03/04/2024,N/A,y\n`,
    'b.csv': `id;Paid On;amount;extra\n3;25/12/2024;7;007\n4;05/06/2024;8;1\n`,
    'c.csv': `id,amount,note\n${Array.from({ length: 150 }, (_, row) => `${row + 5},0.5,word`).join('\n')}\n`,
  };

  test('types are decided over all the files', async () => {
    const from = scratch(MIXED)('*.csv');
    const { table } = await copyBothWays(from);
    expect(table.types).toEqual(['integer', 'date', 'decimal', 'string', 'string']);
    expect(rounded(await auditOnWorkers(from, { redis: cluster.redis }))).toEqual(rounded(await audit(from)));
  });

  test('fields are selected, pinned, renamed and keyed', async () => {
    const options = {
      select: ['Paid On', 'id'],
      types: { id: 'string' },
      rename: { id: 'Key' },
      names: 'snake',
      key: ['key'],
    };
    expect((await copyBothWays(scratch(MIXED)('*.csv'), options)).table.names).toEqual(['paid_on', 'key']);
  });

  const EXISTING =
    "CREATE TABLE t (id int PRIMARY KEY, name text, price numeric); INSERT INTO t VALUES (3, 'old', 1), (-1, 'gone', 1)";
  test.each([
    [{}, 'ALREADY_EXISTS'],
    [{ mode: 'append' }, 'CONSTRAINT_VIOLATED'],
    [{ mode: 'replace' }, 60],
    [{ mode: 'upsert' }, 61],
    [{ deleteMissing: true }, 60],
    [{ mode: 'upsert', dryRun: true }, 2],
  ])('%o', async (options, expected) => {
    const { result, table } = await copyBothWays(scratch(orderFiles(3, 20))('*.csv'), options, EXISTING);
    expect(result.code ?? table.rows.length).toBe(expected);
  });

  test('a key that two files share is named with its lines', async () => {
    const files = { ...orderFiles(2, 2000), 'o2.csv': 'id,name,price\n9000,a,1\n2500,b,2\n' };
    const { result } = await copyBothWays(scratch(files)('*.csv'), { key: ['id'] });
    expect(result.message).toContain('lines 502 and 3');
  });

  test('a column that one part widens is wide for all', async () => {
    const at = (id, time) => `id,at\n${id},2024-01-02T03:04:${time}Z\n`;
    const path = scratch({
      'a.csv': at(1, '05.10'),
      'b.csv': at(2, '05.123456789'),
      'c.csv': at(10n ** 20n, '06.50'),
      'd.csv': at(4, '07'),
    });
    expect((await copyBothWays(path('*.csv'))).result.notices[0].code).toBe('STORED_AS_TEXT');
    const setUp = 'CREATE TABLE t (id smallint, at timestamptz(0))';
    expect((await copyBothWays(path('*.csv'), { mode: 'append', evolve: true }, setUp)).table.rows).toHaveLength(4);
  });

  test('bad rows stop the copy, or are set aside', async () => {
    const path = scratch({ 'a.csv': 'id,n\n1,1\n2,99999\n3,3\n', 'b.csv': 'id,n\n4,4\n5,5,5\n6,6\n7,7\n' });
    const [from, rejects] = [path('?.csv'), path('bad.ndjson')];
    const setUp = 'CREATE TABLE t (id int, n smallint)';
    expect((await copyBothWays(from)).result.code).toBe('BAD_ROW');
    expect((await copyBothWays(path('a.csv'), { mode: 'append' }, setUp)).result.code).toBe('BAD_VALUE');
    expect((await copyBothWays(from, { mode: 'replace', rejects }, setUp)).result.rowsRejected).toBe(2);
    expect((await copyBothWays(from, { mode: 'replace', rejects, maxRejects: 1 }, setUp)).result.code).toBe(
      'TOO_MANY_REJECTS',
    );
  });

  test('a table is read in ranges of one snapshot, while it changes', async () => {
    await cluster.sql(`CREATE TABLE big (id int PRIMARY KEY, doc jsonb NOT NULL) WITH (fillfactor = 10);
      INSERT INTO big SELECT n, jsonb_build_object('a', n % 9, 'b', repeat('x', 700)) FROM generate_series(1, 2500) n`);
    const options = { expand: true, select: ['id', 'doc.a'] };
    expect(rounded(await auditOnWorkers('env:SHOP#big', { ...options, redis: cluster.redis }))).toEqual(
      rounded(await audit('env:SHOP#big', options)),
    );
    const before = await readAll('env:SHOP#big');
    const gate = await cluster.closeGate();
    const fractions = [];
    const copying = copyOnWorkers('env:SHOP#big', 'env:SHOP#other.big', {
      redis: cluster.redis,
      onProgress: ({ fraction }) => fractions.push(fraction),
    });
    await gate.holds(2);
    await cluster.sql('UPDATE big SET id = -id; DELETE FROM big WHERE id % 2 = 0');
    await gate.open();
    await copying;
    expect(fractions).toEqual([1 / 3, 2 / 3, 1, undefined]);
    expect(await readAll('env:SHOP#other.big')).toEqual(before);
  });

  test('a Parquet file, a view and an empty table', async () => {
    const file = scratch()('a.parquet');
    await copy(fromRecords([{ id: 1 }, { id: 2 }]), file);
    await cluster.sql('CREATE VIEW answer AS SELECT 42 AS n; CREATE TABLE empty (n int)');
    expect((await copyBothWays(file)).table.rows).toEqual([[1], [2]]);
    expect((await copyBothWays('env:SHOP#answer')).table.rows).toEqual([[42]]);
    expect((await copyBothWays('env:SHOP#empty', { mode: 'replace' }, 'CREATE TABLE t (n int)')).result.code).toBe(
      'NO_ROWS',
    );
  });

  test('no job stays in Redis', async () => {
    expect(await cluster.inRedis()).not.toMatch(/:part:[\da-f]{8}-|:parcel:/);
  });
});
