// What the databases that are servers do alike.
import { inspect } from 'node:util';
import { copy, type Step, source, target } from 'decant';
import { expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { freePort } from '../../../test/servers/server.ts';
import { helpersFor, numbers, type TestDatabase } from './database.ts';

/** Runs `work` as the second batch passes. */
export function midway(work: () => Promise<unknown>): Step {
  let batches = 0;
  return {
    name: 'midway',
    start: (fields) => ({
      fields,
      async process(batch) {
        if (++batches === 2) await work();
        return batch;
      },
    }),
  };
}

const MANY = numbers(60_000).map((id) => ({ id, name: 'x'.repeat(200) }));

export function serverBehaviour(
  create: () => Promise<TestDatabase>,
  dropOthers: (db: TestDatabase) => Promise<unknown>,
) {
  const fresh = async () => helpersFor(await create());

  test.each(['wr0ng-secret', 'wr0ng/sec#ret@?', 'a@wr0ng'])(
    'the wrong password %s gives one line without it',
    { timeout: 10_000 },
    async (password) => {
      const location = `${(await create()).url.replace(/:[^:/]+@/, () => `:${password}@`)}#t`;
      const error = await readAll(location).catch((thrown) => thrown);
      expect(error).toMatchObject({ code: 'CONNECTION_FAILED', message: expect.stringMatching(/^.*password.*$/) });
      expect(inspect(error, { depth: 9 })).not.toContain('wr0ng');
    },
  );

  test('a closed port gives one line without the password', { timeout: 10_000 }, async () => {
    const url = new URL((await create()).url);
    url.port = String(await freePort());
    const error = await readAll(`${url}#t`).catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: 'CONNECTION_FAILED',
      message: expect.stringMatching(/^.*Nothing is listening.*$/),
    });
    expect(inspect(error, { depth: 9 })).not.toContain(url.password);
  });

  test('a connection that drops while writing leaves the old rows', async () => {
    const db = await fresh();
    await db.load('t', [{ id: 1, name: 'old' }]);
    for (const table of ['t', 'fresh']) {
      await expect(
        db.load(table, MANY, { mode: 'replace', steps: [midway(() => dropOthers(db))] }),
      ).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
    }
    expect(await db.rows('t')).toEqual([[1, 'old']]);
    await expect(db.rows('fresh')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('a connection that drops while reading is an error, not a short table', async () => {
    const db = await fresh();
    await db.load('t', MANY.slice(0, 400));
    const query = 'SELECT a.name FROM t a, t b, t c';
    await expect(
      copy(db.url, scratch()('out.csv'), { query, steps: [midway(() => dropOthers(db))] }),
    ).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
  });

  test('all the tables of a store come from one snapshot', async () => {
    const db = await fresh();
    await db.load('a', MANY.slice(0, 20_000));
    await db.load('b', [{ id: 1 }]);
    const path = scratch()('copy.db');
    await copy(db.url, path, { steps: [midway(() => db.sql('INSERT INTO b VALUES (2)'))] });
    expect([(await readAll(`${path}#b`)).rows, await db.rows('b')]).toEqual([[[1]], [[1], [2]]]);
  });

  test('readers see the old rows until the commit', async () => {
    const db = await fresh();
    await db.load('t', [{ id: 1 }]);
    const output = target(db.at('t'), { mode: 'replace' });
    await output.append({ id: 2 });
    await output.prepare();
    const early = source(db.at('t'));
    await early.initialize();
    expect(await db.rows('t')).toEqual([[1]]);
    await output.commit();
    expect([(await readAll(early)).rows, await db.rows('t')]).toEqual([[[1]], [[2]]]);
  });

  test('refuses what a column would round or cut, and --evolve widens it', async () => {
    const db = await fresh();
    await db.sql(
      "CREATE TABLE t (id SMALLINT, price DECIMAL(5,2), code VARCHAR(3) DEFAULT 'x', at TIME(0))",
      'CREATE INDEX by_code ON t (code)',
    );
    const misfits = { id: '40000', price: '1.005', code: 'abc ', at: '10:00:00.5' };
    for (const [field, value] of Object.entries(misfits)) {
      await expect(db.loadCsv('t', `${field}\n"${value}"\n`, { mode: 'append' })).rejects.toMatchObject({
        code: 'BAD_VALUE',
        where: { line: 2, field },
      });
    }
    await db.loadCsv('t', `${Object.keys(misfits)}\n${Object.values(misfits).map((value) => `"${value}"`)}\n`, {
      mode: 'append',
      evolve: true,
    });
    expect(await db.rows('t')).toEqual([[40_000, 1.005, 'abc ', '10:00:00.5']]);
  });
}
