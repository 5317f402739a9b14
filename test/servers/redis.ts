import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { findProgram } from '../../scripts/programs.js';
import { eventually, freePort, stopperOf, type TestServer } from './server.ts';

export const REDIS_PASSWORD = 'throwaway-redis-secret';

/** `everything` gives all that a database holds as one text, to search for secrets. */
export async function startRedis(): Promise<TestServer & { everything(url: string): Promise<string> }> {
  const folder = mkdtempSync(join(tmpdir(), 'decant-redis-'));
  const port = await freePort();
  const settings = {
    bind: '127.0.0.1',
    port,
    requirepass: REDIS_PASSWORD,
    save: '',
    databases: 256,
    rdbcompression: 'no',
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn(findProgram('redis-server'), flags, { cwd: folder, stdio: 'ignore', argv0: 'redis-server' });
  const stop = stopperOf(server, folder);

  const urlOf = (database: number) => `redis://:${REDIS_PASSWORD}@127.0.0.1:${port}/${database}`;
  const using = async <T>(url: string, work: (redis: Redis) => Promise<T>) => {
    const redis = new Redis(url, { retryStrategy: null }).on('error', () => {});
    return work(redis).finally(() => redis.disconnect());
  };
  await eventually(() => using(urlOf(0), (redis) => redis.ping())).catch((error) =>
    stop().then(() => Promise.reject(error)),
  );
  let count = 0;
  return {
    createDatabase: async () => urlOf(++count),
    everything: (url) =>
      using(url, async (redis) => {
        const keys = await redis.keys('*');
        return [...keys, ...(await Promise.all(keys.map((key) => redis.dumpBuffer(key))))].join('\n');
      }),
    stop,
  };
}
