import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { BINARY } from '../../../../test/helpers.ts';
import { startPostgres } from '../../../../test/servers/postgres.ts';
import { startRedis } from '../../../../test/servers/redis.ts';
import { eventually } from '../../../../test/servers/server.ts';

/** Runs the command line, with `said` as all that it has printed. */
export function launch(args: string[], env = {}) {
  const child = spawn(process.execPath, [BINARY, ...args], { env: { ...process.env, ...env } });
  const run = {
    said: '',
    ended: once(child, 'close').then(([code]) => code),
    kill: (signal: NodeJS.Signals = 'SIGKILL') => child.kill(signal) && run.ended,
    says: (text: string) => eventually(async () => expect(run.said).toContain(text)),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.said += text));
  return run;
}

/** Holds every part just before it commits, while the lock 1 is taken. */
const GATE = `
  CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END $$;
  CREATE FUNCTION gate() RETURNS event_trigger LANGUAGE plpgsql AS $$ DECLARE name text; BEGIN
    FOR name IN SELECT object_identity FROM pg_event_trigger_ddl_commands() WHERE object_identity ~ '_log$' LOOP
      EXECUTE format('CREATE TRIGGER wait BEFORE INSERT ON %s FOR EACH ROW EXECUTE FUNCTION wait()', name);
    END LOOP; END $$;
  CREATE EVENT TRIGGER gate ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION gate()`;

/** A Redis, and a PostgreSQL database in `env:SHOP`, for one file of tests. */
export function useCluster() {
  const workers = [];
  let servers = [];
  let client: pg.Client;
  const sql = async (text: string) => [await client.query({ text, rowMode: 'array' })].flat().at(-1).rows;
  const cluster = {
    redis: '',
    sql,
    inRedis: () => servers[1].everything(cluster.redis),
    anotherDatabase: () => servers[0].createDatabase(),
    leftovers: () => sql("SELECT relname FROM pg_class WHERE relname LIKE 'decant_staged%'"),
    async worker(args: string[] = [], env = {}) {
      const worker = launch(['worker', tmpdir(), '--redis', cluster.redis, '--concurrency', '1', ...args], env);
      workers.push(worker);
      await worker.says('Waiting for jobs');
      return worker;
    },
    stopWorkers: () => Promise.all(workers.splice(0).map((worker) => worker.kill())),
    async closeGate() {
      await sql('SELECT pg_advisory_lock(1)');
      const open = () => sql('SELECT pg_advisory_unlock_all()');
      onTestFinished(open);
      const waiting = "SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
      return { open, holds: (parts: number) => eventually(async () => expect(await sql(waiting)).toEqual([[parts]])) };
    },
  };
  beforeAll(async () => {
    servers = await Promise.all([startPostgres(), startRedis()]);
    [process.env.SHOP, cluster.redis] = await Promise.all(servers.map((server) => server.createDatabase()));
    client = new pg.Client(process.env.SHOP);
    await client.connect();
    await sql(GATE);
  }, 90_000);
  afterAll(async () => {
    await cluster.stopWorkers();
    await client?.end();
    await Promise.all(servers.map((server) => server.stop()));
  }, 60_000);
  return cluster;
}

/** Files of `rows` rows each, with ids that run on from 0. */
export function orderFiles(count: number, rows: number) {
  const lineOf = (id: number) => `${id},${'name '.repeat(1 + (id % 7))}${id % 50},${id % 90}.25\n`;
  const textOf = (file: number) => Array.from({ length: rows }, (_, row) => lineOf(file * rows + row)).join('');
  return Object.fromEntries(
    Array.from({ length: count }, (_, file) => [`o${file}.csv`, `id,name,price\n${textOf(file)}`]),
  );
}

/** Doubles are summed in another order. */
export function rounded(value: unknown) {
  return JSON.parse(
    JSON.stringify(value, (_, each) => (typeof each === 'number' ? Number(each.toPrecision(10)) : each)),
  );
}
