import { dirname, join } from 'node:path';
import { openStore } from 'decant';
import { ensureProgram } from '../scripts/programs.js';
import { startMongo } from '../test/servers/mongo.ts';
import { startMysql } from '../test/servers/mysql.ts';
import { startPostgres } from '../test/servers/postgres.ts';
import type { TestServer } from '../test/servers/server.ts';
import { type Entrant, run } from './contest.ts';
import { copying, decant, holdsRows, holdsValues, type Job, type Setting, script, writing } from './job.ts';

/** A job on a fresh database of a throwaway server, which syncs to disk as it would in production. */
function onServer(
  program: string,
  start: () => Promise<TestServer>,
  job: (url: string, setting: Setting) => Entrant[],
): Job {
  return async (setting) => {
    if (!ensureProgram(program)) return [];
    const server = await start();
    setting.defer(() => server.stop());
    return job(await server.createDatabase(), setting);
  };
}

const onPostgres = onServer.bind(null, 'postgres', () => startPostgres({ durable: true }));
const onMysql = onServer.bind(null, 'mysqld', () => startMysql({ durable: true }));
const onSqlite: typeof onMysql = (job) => async (setting) => job(setting.path('out.db'), setting);
const onMongo = onServer.bind(null, 'mongod', startMongo);

async function drop(url: string, dataset: string) {
  const store = openStore(url);
  if (await store.hasDataset(dataset)) await store.destroyDataset(dataset);
  await store.close();
}

export function loading(url: string, setting: Setting): Entrant {
  const to = `${url}#t`;
  return {
    name: 'Decant',
    command: decant('copy', setting.csv, to),
    reset: () => drop(url, 't'),
    check: holdsValues(to, setting),
  };
}

/** An append goes to an empty table. An upsert finds half of the rows there, by the first field. */
function merging(url: string, setting: Setting, mode: 'append' | 'upsert'): Entrant {
  const to = `${url}#t`;
  const [{ name }] = JSON.parse(run(decant('describe', setting.csv, '--json')).stdout).fields;
  const key = mode === 'upsert' ? ['--key', name] : [];
  return {
    name: 'Decant',
    command: decant('copy', setting.csv, to, '--mode', mode),
    async reset() {
      await drop(url, 't');
      run(decant('copy', setting.csv, to, ...key, '--limit', String(Math.ceil(setting.rowCount / 2))));
      if (mode === 'upsert') return;
      await using store = openStore(url);
      await store.dataset('t').truncate();
    },
    check: mode === 'append' ? holdsValues(to, setting) : () => void run(decant('diff', setting.csv, to, ...key)),
  };
}

export function exporting(url: string, to: string, setting: Setting): Entrant {
  run(decant('copy', setting.csv, `${url}#t`));
  return copying(`${url}#t`, to, setting);
}

function psql(url: string, ...commands: string[]): Entrant['command'] {
  return [join(dirname(ensureProgram('postgres')), 'psql'), url, ...commands.flatMap((command) => ['-c', command])];
}

export const DATABASE_JOBS: Record<string, Job> = {
  'CSV to PostgreSQL': onPostgres((url, setting) => {
    // psql infers nothing, so it is given the table that Decant makes.
    run(decant('copy', setting.csv, `${url}#model`, '--limit', '1000'));
    const command = psql(url, 'CREATE TABLE t (LIKE model)', `\\copy t FROM '${setting.csv}' CSV HEADER`);
    return [
      loading(url, setting),
      { name: 'psql \\copy', command, reset: () => drop(url, 't'), check: holdsRows(`${url}#t`, setting) },
    ];
  }),

  'PostgreSQL to CSV': onPostgres((url, setting) => {
    const to = setting.path('out.csv');
    const command = psql(url, 'SET datestyle = ISO', `\\copy t TO '${to}' CSV HEADER`);
    return [exporting(url, to, setting), writing('psql \\copy', command, to, setting)];
  }),

  'CSV to MySQL': onMysql((url, setting) => {
    run(decant('copy', setting.csv, `${url}#model`, '--limit', '1000'));
    // LOCAL turns errors into warnings, so empty cells and booleans become zeros.
    const load = `LOAD DATA LOCAL INFILE '${setting.csv}' INTO TABLE t
      FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES`;
    const command = script('peers/mysql-load', url, load);
    return [
      loading(url, setting),
      { name: 'LOAD DATA LOCAL', command, reset: () => drop(url, 't'), check: holdsRows(`${url}#t`, setting) },
    ];
  }),

  'MySQL to CSV': onMysql((url, setting) => {
    const to = setting.path('out.csv');
    const lines = setting.path('out.ndjson');
    return [
      exporting(url, to, setting),
      writing('mysql2 + JSON.stringify', script('peers/mysql-ndjson', url, lines), lines, setting),
    ];
  }),

  ...Object.fromEntries(
    Object.entries({ SQLite: onSqlite, PostgreSQL: onPostgres, MySQL: onMysql }).flatMap(([name, on]) => [
      [`CSV appended to ${name}`, on((url, setting) => [merging(url, setting, 'append')])],
      [`CSV upserted into ${name}`, on((url, setting) => [merging(url, setting, 'upsert')])],
    ]),
  ),

  'CSV to MongoDB': onMongo((url, setting) => {
    const peer = (name: string, command: Entrant['command']) => ({
      name,
      command,
      reset: () => drop(url, 't'),
      check: holdsRows(`${url}#t`, setting),
    });
    return [
      loading(url, setting),
      peer('uDSV + insertMany', script('peers/udsv-mongo', setting.csv, url)),
      peer('mongoimport', [
        ensureProgram('mongoimport', 'mongo-tools'),
        '--uri',
        url,
        '-c',
        't',
        '--type',
        'csv',
        '--headerline',
        '--file',
        setting.csv,
      ]),
    ];
  }),

  'MongoDB to NDJSON': onMongo((url, setting) => {
    const to = setting.path('out.ndjson');
    return [
      exporting(url, to, setting),
      writing('cursor + JSON.stringify', script('peers/mongo-ndjson', url, to), to, setting),
      writing(
        'mongoexport',
        [ensureProgram('mongoexport', 'mongo-tools'), '--uri', url, '-c', 't', '--out', to],
        to,
        setting,
      ),
    ];
  }),
};
