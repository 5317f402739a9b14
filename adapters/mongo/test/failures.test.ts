import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { range } from '@decant/core';
import { copy, fromRecords, target, type WriteMode } from 'decant';
import type { Db } from 'mongodb';
import { describe, expect, onTestFinished, test } from 'vitest';
import { decant, readAll, scratch } from '../../../test/helpers.ts';
import { eventually, freePort, lacks } from '../../../test/servers/server.ts';
import { DEPLOYMENTS, useMongo } from './helpers.ts';

const SDK = new URL('../../../dist/index.mjs', import.meta.url).href;
const MODES = ['replace', 'append', 'upsert'] as const;
const fields = [
  { name: 'id', type: 'integer' },
  { name: 'text', type: 'string' },
] as const;
const rows = (from: number, to: number, text: string) => range(from, to).map((id) => ({ id, text }));

/** Starts a load in another process, which goes as far as `prepare` and then waits to be killed. */
function startLoad(location: string, mode: WriteMode) {
  const script = `
    import { target } from '${SDK}';
    const output = target('${location}', ${JSON.stringify({ mode, fields, deleteMissing: mode === 'upsert' })});
    for (let id = ${mode === 'append' ? 10 : 5}; id < 5000; id++) await output.append([id, 'killed']);
    await output.prepare();
    console.log('prepared');
    setInterval(() => {}, 1000);`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  return { prepared: once(child.stdout, 'data'), kill };
}

/** Makes the server misbehave towards Decant. Gives the function that ends it. */
async function sabotage(admin: Db, mode: unknown, data: object) {
  await admin.command({ configureFailPoint: 'failCommand', mode, data: { appName: 'decant', ...data } });
  const stop = () => admin.command({ configureFailPoint: 'failCommand', mode: 'off' }).then(() => {});
  onTestFinished(stop);
  return stop;
}

describe.skipIf(lacks('mongod')).each(DEPLOYMENTS)('MongoDB, $name', ({ replicaSet }) => {
  const newDatabase = useMongo({ replicaSet });

  async function withOldRows() {
    const mongo = await newDatabase();
    const location = `${mongo.url}#t`;
    await copy(fromRecords(rows(0, 10, 'old')), location, { key: ['id'] });
    const nextRun = () => copy(fromRecords([], { fields }), location, { mode: 'append' });
    return { ...mongo, location, nextRun, before: await mongo.bytes('t') };
  }

  test.each(MODES)('after kill -9 during %s, the next run finds the old data and clears the rest', async (mode) => {
    const { location, nextRun, before, bytes, leftovers } = await withOldRows();
    const load = startLoad(location, mode);
    await load.prepared;
    await load.kill();
    const isJournalled = !replicaSet && mode !== 'replace';
    if (isJournalled) expect((await readAll(location)).codes).toContain('LOAD_UNFINISHED');
    else expect(await bytes('t')).toEqual(before);
    expect((await nextRun()).notices.map(({ code }) => code)).toEqual(isJournalled ? ['LOAD_UNDONE'] : []);
    expect(await bytes('t')).toEqual(before);
    expect(await leftovers()).toEqual([]);
    await copy(fromRecords(rows(5, 20, 'new')), location, { mode: 'upsert' });
    expect(await bytes('t')).toHaveLength(20);
  });

  test("a live run's staging is left alone", async () => {
    const { url, location, documents } = await withOldRows();
    const slow = target(location, { mode: 'replace', fields });
    for (const row of rows(0, 5000, 'slow')) await slow.append(row);
    const path = scratch({ 'a.csv': 'n\n1\n' });
    expect(await decant(['copy', path('a.csv'), `${url}#other`])).toMatchObject({ code: 0 });
    await slow.commit();
    expect(await documents('t')).toHaveLength(5000);
  });

  test('a run on another machine is dead only when its heartbeat has stopped, and then cannot commit', async () => {
    const { db, location, nextRun, before, bytes, leftovers } = await withOldRows();
    const silent = target(location, { mode: 'replace', fields });
    for (const row of rows(0, 5000, 'silent')) await silent.append(row);
    const runs = db.collection('_decant.runs');
    await runs.updateMany({}, { $set: { machine: 'elsewhere' } });
    await nextRun();
    expect(await leftovers()).toHaveLength(2);
    await eventually(async () => {
      await runs.updateMany({}, { $set: { heartbeat: new Date(0) } });
      await nextRun();
      expect(await runs.countDocuments()).toBe(0);
    });
    await expect(silent.commit()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    await nextRun();
    expect([await bytes('t'), await leftovers()]).toEqual([before, []]);
  });

  test.each(MODES)('a connection that drops during %s leaves the old data', async (mode) => {
    const { db, admin, location, before, bytes, leftovers } = await withOldRows();
    // The first insert goes through, so there is something to undo.
    const namespace = mode === 'replace' ? {} : { namespace: `${db.databaseName}.t` };
    const stop = await sabotage(admin, { skip: 1 }, { failCommands: ['insert'], closeConnection: true, ...namespace });
    await expect(copy(fromRecords(rows(10, 9000, 'new')), location, { mode })).rejects.toMatchObject({
      code: 'CONNECTION_FAILED',
    });
    await stop();
    expect([await bytes('t'), await leftovers()]).toEqual([before, []]);
  });

  test('a connection that drops while it reads is an error', async () => {
    const { url, admin, insert } = await newDatabase();
    await insert('t', rows(0, 5000, 'x'));
    await sabotage(admin, { times: 1 }, { failCommands: ['getMore'], closeConnection: true });
    await expect(readAll(`${url}#t`)).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
  });

  test.each(MODES)('a signal during %s leaves the old data', async (mode) => {
    const { location, before, bytes, leftovers } = await withOldRows();
    const stopping = new AbortController();
    const onProgress = ({ phase }: { phase: string }) => phase === 'committing' && setImmediate(() => stopping.abort());
    const loading = copy(fromRecords(rows(10, 9000, 'new')), location, { mode, signal: stopping.signal, onProgress });
    await expect(loading).rejects.toMatchObject({ code: 'ABORTED' });
    expect([await bytes('t'), await leftovers()]).toEqual([before, []]);
  });

  describe.skipIf(replicaSet)('with a journal', () => {
    test('what cannot be undone at once is undone by the next run, whose cursor ignores it', async () => {
      const { db, admin, location, documents, leftovers } = await withOldRows();
      const stop = await sabotage(
        admin,
        { skip: 1 },
        { failCommands: ['insert', 'delete'], closeConnection: true, namespace: `${db.databaseName}.t` },
      );
      const run = () => copy(fromRecords(rows(0, 9000, 'old')), location, { incremental: 'id', overlap: 0 });
      await expect(run()).rejects.toThrow(/by the next load/);
      await stop();
      expect((await documents('t')).length).toBeGreaterThan(10);
      await run();
      expect([await documents('t'), await leftovers()]).toEqual([rows(0, 9000, 'old'), []]);
    });

    test("the repair waits for a killed client's last write", async () => {
      const { db, admin, location, nextRun, before, bytes } = await withOldRows();
      const namespace = `${db.databaseName}.t`;
      await admin.command({ configureFailPoint: 'hangDuringBatchInsert', mode: 'alwaysOn', data: { nss: namespace } });
      const load = startLoad(location, 'append');
      const waitFor = (filter: object) =>
        eventually(async () =>
          expect(await admin.aggregate([{ $currentOp: {} }, { $match: filter }]).toArray()).toHaveLength(1),
        );
      await waitFor({ ns: namespace, op: 'insert' });
      await load.kill();
      const { pid } = (await db.collection('_decant.runs').findOne()) ?? {};
      const repairing = nextRun();
      await eventually(async () => expect(await db.collection('_decant.runs').countDocuments({ pid })).toBe(0));
      await admin.command({ configureFailPoint: 'hangDuringBatchInsert', mode: 'off' });
      await repairing;
      expect(await bytes('t')).toEqual(before);
    });

    test('an undo keeps what others have written since, and restores what is older than the validator', async () => {
      const { db, location, documents } = await withOldRows();
      await db.command({ collMod: 't', validator: { text: { $ne: 'old' } } });
      const output = target(location, { mode: 'upsert', fields });
      for (const row of rows(8, 12, 'new')) await output.append(row);
      await output.prepare();
      await db.collection('t').updateMany({ id: { $in: [9, 11] } }, { $set: { text: 'theirs' } });
      await output.abort();
      expect(await documents('t')).toEqual([...rows(0, 9, 'old'), ...rows(9, 10, 'theirs'), ...rows(11, 12, 'theirs')]);
    });
  });

  describe.skipIf(!replicaSet)('with transactions', () => {
    test('one that ends before the commit is run again', async () => {
      const { admin, location, documents } = await withOldRows();
      const output = target(location, { mode: 'append', fields });
      await output.append({ id: 10, text: 'old' });
      await output.prepare();
      await admin.command({ killAllSessions: [] });
      await output.commit();
      expect(await documents('t')).toEqual(rows(0, 11, 'old'));
    });

    test('one that the server finds too large gives way to the journal', async () => {
      const { db, admin, location, documents } = await withOldRows();
      await sabotage(
        admin,
        { times: 1 },
        { failCommands: ['insert'], errorCode: 388, namespace: `${db.databaseName}.t` },
      );
      const { notices } = await copy(fromRecords(rows(10, 20, 'old')), location, { mode: 'append' });
      expect([notices.map(({ code }) => code), await documents('t')]).toEqual([['JOURNALLED'], rows(0, 20, 'old')]);
    });

    test('a whole database is read from one snapshot', async () => {
      const [from, to] = [await newDatabase(), await newDatabase()];
      for (const name of ['a', 'b']) await from.insert(name, [{ n: 1 }]);
      const meddle = {
        name: 'meddle',
        start: (input) => ({ fields: input, process: (batch) => from.insert('b', [{ n: 2 }]).then(() => batch) }),
      };
      await copy(from.url, to.url, { steps: [meddle] });
      expect(await to.documents('b')).toEqual([{ n: 1 }]);
    });

    test('a snapshot that the server cannot keep gives way to a plain reading', async () => {
      const { url, admin, insert } = await newDatabase();
      await insert('t', rows(0, 5000, 'x'));
      await sabotage(admin, { times: 1 }, { failCommands: ['getMore'], errorCode: 239 });
      const back = await readAll(`${url}#t`);
      expect([back.codes, back.rows.length]).toEqual([['NO_SNAPSHOT'], 5000]);
    });
  });
});

describe.skipIf(lacks('mongod'))('MongoDB with a login', () => {
  const password = 's3cr@t:pass';
  const newDatabase = useMongo({ password });

  test('the readWrite role is enough for every mode and for an undo, with the password escaped or not', async () => {
    const { url, documents, leftovers } = await newDatabase();
    const location = `${url.replace(encodeURIComponent(password), password)}#t`;
    await copy(fromRecords(rows(0, 1, 'a')), location, { key: ['id'] });
    await copy(fromRecords(rows(0, 2, 'a')), location, { mode: 'replace' });
    await copy(fromRecords(rows(2, 3, 'b')), location, { mode: 'append' });
    await copy(fromRecords(rows(1, 2, 'b')), `${url}#t`, { mode: 'upsert' });
    await expect(
      copy(fromRecords([...rows(7, 8, 'c'), ...rows(0, 1, 'c')]), location, { mode: 'append' }),
    ).rejects.toThrow(/unique/);
    expect([await documents('t'), await leftovers()]).toEqual([[...rows(0, 1, 'a'), ...rows(1, 3, 'b')], []]);
  });

  test.each([
    ['a wrong password', 'app:wr0ng-s3cret@HOST/shop', /refused the user name or password/],
    ['no login', 'HOST/shop', /requires authentication/],
    ['a closed port', 'app:wr0ng-s3cret@CLOSED/shop', /Can't connect.*ECONNREFUSED/],
    ['a bad option', 'app:wr0ng-s3cret@HOST/shop?nope=1', /not valid.*unsupported options/],
    ['a bad port', 'app:wr0ng-s3cret@127.0.0.1:port/shop', /not valid/],
    ['no database', 'app:wr0ng-s3cret@HOST', /names no database/],
  ] as const)('%s gives one line, without the password', async (_, address, message) => {
    const url = address
      .replace('HOST', new URL((await newDatabase()).url).host)
      .replace('CLOSED', `127.0.0.1:${await freePort()}`);
    const { code, stderr } = await decant(['preview', `mongodb://${url}#t`]);
    expect([code, stderr.trim().split('\n').length]).toEqual([2, 1]);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('s3cret');
  });
});
