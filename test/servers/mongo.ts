import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { findProgram } from '../../scripts/programs.js';
import { eventually, freePort, stopperOf, type TestServer } from './server.ts';

export interface MongoOptions {
  /** A replica set of one node, which has transactions. By default a standalone server. */
  replicaSet?: boolean;
  /** Requires a login. Each database's URL then has a user with this password and only the readWrite role. */
  password?: string;
}

export async function startMongo({ replicaSet, password }: MongoOptions = {}): Promise<TestServer> {
  const folder = mkdtempSync(join(tmpdir(), 'decant-mongo-'));
  const port = await freePort();
  const host = `127.0.0.1:${port}`;
  const server = spawn(
    findProgram('mongod'),
    [
      ...['--dbpath', folder, '--bind_ip', '127.0.0.1', '--port', String(port), '--nounixsocket'],
      ...['--wiredTigerCacheSizeGB', '1', '--setParameter', 'enableTestCommands=1'],
      ...(replicaSet ? ['--replSet', 'test'] : []),
      ...(password ? ['--auth'] : []),
    ],
    { stdio: 'ignore' },
  );
  const stop = stopperOf(server, folder);

  const run = async (database: string, command: object, login = '') => {
    const client = new MongoClient(`mongodb://${login}${host}`, {
      directConnection: true,
      serverSelectionTimeoutMS: 500,
    });
    try {
      return await client.db(database).command(command);
    } finally {
      await client.close();
    }
  };

  try {
    await eventually(() => run('admin', { ping: 1 }));
    if (replicaSet) {
      await run('admin', { replSetInitiate: { _id: 'test', members: [{ _id: 0, host }] } });
      await eventually(async () => {
        if (!(await run('admin', { hello: 1 })).isWritablePrimary) throw new Error('There is no primary yet.');
      });
    }
    if (password) await run('admin', { createUser: 'root', pwd: 'root', roles: ['root'] });
  } catch (error) {
    await stop();
    throw error;
  }

  let count = 0;
  return {
    async createDatabase() {
      const name = `test${++count}`;
      if (!password) return `mongodb://${host}/${name}`;
      await run(name, { createUser: 'app', pwd: password, roles: ['readWrite'] }, 'root:root@');
      return `mongodb://app:${encodeURIComponent(password)}@${host}/${name}`;
    },
    stop,
  };
}
