import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import mysql from 'mysql2/promise';
import { findProgram } from '../../scripts/programs.js';
import { eventually, freePort, stopperOf, type TestServer } from './server.ts';

const PASSWORD = 'throwaway-secret';

function initialize(program: string, folder: string, common: string[]) {
  if (!execFileSync(program, ['--version']).includes('MariaDB')) {
    execFileSync(program, [...common, '--initialize-insecure'], { stdio: 'pipe' });
    return;
  }
  const base = dirname(dirname(program));
  mkdirSync(join(folder, 'data'));
  execFileSync(join(base, 'bin', 'mariadb-install-db'), [...common, `--basedir=${base}`, '--skip-test-db'], {
    stdio: 'pipe',
  });
}

/** Starts whichever of MySQL and MariaDB is `mysqld`. `durable` keeps its own settings for syncing, as a benchmark should. */
export async function startMysql({ durable = false } = {}): Promise<TestServer> {
  const program = findProgram('mysqld');
  const folder = mkdtempSync(join(tmpdir(), 'decant-mysql-'));
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    ...(durable ? [] : ['--innodb-flush-log-at-trx-commit=0', '--innodb-doublewrite=0']),
  ];
  initialize(program, folder, common);
  const setUp = `CREATE USER decant@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
GRANT ALL ON *.* TO decant@'127.0.0.1' WITH GRANT OPTION;`;
  writeFileSync(join(folder, 'set-up.sql'), setUp);

  const port = await freePort();
  const flags = [
    '--bind-address=127.0.0.1',
    `--port=${port}`,
    `--socket=${join(folder, 'socket')}`,
    `--init-file=${join(folder, 'set-up.sql')}`,
    '--loose-mysqlx=0',
    '--skip-name-resolve',
    '--skip-log-bin',
    '--performance-schema=0',
    // Unusual on purpose, so that any reliance on the defaults shows.
    '--default-time-zone=-03:30',
    '--sql-mode=',
  ];
  const server = spawn(program, [...common, ...flags], { stdio: 'ignore' });
  const stop = stopperOf(server, folder);

  const urlOf = (database: string) => `mysql://decant:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const run = async (sql: string) => {
    const connection = await mysql.createConnection({ uri: urlOf('mysql'), allowPublicKeyRetrieval: true });
    await connection.query(sql).finally(() => connection.end());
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
