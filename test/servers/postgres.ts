import { execFileSync, spawn } from 'node:child_process';
import { chownSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { findProgram } from '../../scripts/programs.js';
import { eventually, freePort, stopperOf, type TestServer } from './server.ts';

const PASSWORD = 'throwaway-secret';
const NOBODY = 65_534;

/** `durable` keeps the server's own settings for syncing to disk, as a benchmark should. */
export async function startPostgres({ durable = false } = {}): Promise<TestServer> {
  const programs = dirname(findProgram('postgres'));
  const folder = mkdtempSync(join(tmpdir(), 'decant-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const options = { ...user, cwd: folder };
  const setUp = ['-D', 'data', '-U', 'decant', '--pwfile=password', '-A', 'md5', '-E', 'UTF8', '--no-locale', '-N'];
  execFileSync(join(programs, 'initdb'), setUp, { ...options, stdio: 'pipe' });

  const port = await freePort();
  const settings = {
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    // Unusual on purpose, so that any reliance on the defaults shows.
    timezone: 'America/St_Johns',
    datestyle: 'SQL, DMY',
    ...(!durable && { fsync: 'off', full_page_writes: 'off' }),
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const server = spawn(join(programs, 'postgres'), ['-D', 'data', ...flags], { ...options, stdio: 'ignore' });
  const stop = stopperOf(server, folder, 'SIGQUIT');

  const urlOf = (database: string) => `postgres://decant:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const run = async (sql: string) => {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    await client.query(sql).finally(() => client.end());
  };
  await eventually(() => run('SELECT 1')).catch((error) => stop().then(() => Promise.reject(error)));
  let count = 0;
  return {
    async createDatabase() {
      const name = `test_${++count}`;
      await run(`CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    stop,
  };
}
