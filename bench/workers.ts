// Times a local run against one and two workers, on eight files of orders: npx tsx bench/workers.ts copy|audit [ROUNDS]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import pg from 'pg';
import { startPostgres } from '../test/servers/postgres.ts';
import { startRedis } from '../test/servers/redis.ts';
import { writeTable } from './tables.ts';

const FOLDER = resolve('.cache/bench/parts');
const BINARY = resolve('bin/decant.js');
const [job = 'copy', rounds = '3'] = process.argv.slice(2);

mkdirSync(FOLDER, { recursive: true });
for (let seed = 1; seed <= 8; seed++) {
  const path = join(FOLDER, `orders-${seed}.csv`);
  if (!existsSync(path)) writeTable(path, 'orders', 125_000, seed);
}
const servers = await Promise.all([startPostgres({ durable: true }), startRedis()]);
const [database, redis] = await Promise.all(servers.map((server) => server.createDatabase()));
const settings = { cwd: FOLDER, env: { ...process.env, SHOP: database } };
const client = new pg.Client(database);
await client.connect();

async function bestSeconds(flags: string[]) {
  const args = [BINARY, job, 'orders-*.csv', ...(job === 'copy' ? ['env:SHOP#orders'] : []), ...flags];
  const times: number[] = [];
  for (let round = 0; round < Number(rounds); round++) {
    await client.query('DROP TABLE IF EXISTS orders');
    const start = performance.now();
    execFileSync(process.execPath, args, { ...settings, stdio: 'pipe' });
    times.push((performance.now() - start) / 1000);
  }
  return Math.min(...times).toFixed(2);
}

const workers = [];
try {
  console.log(`${job}, local: ${await bestSeconds([])} s`);
  while (workers.length < 2) {
    const args = [BINARY, 'worker', '--redis', redis, '--concurrency', '1', '--log-level', 'warn'];
    workers.push(spawn(process.execPath, args, settings));
    await once(workers[workers.length - 1].stdout, 'data');
    console.log(`${job}, workers: ${workers.length}: ${await bestSeconds(['--redis', redis])} s`);
  }
} finally {
  for (const worker of workers) worker.kill('SIGKILL');
  await client.end();
  await Promise.all(servers.map((server) => server.stop()));
}
