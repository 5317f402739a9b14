import { messageOf, parseLocation, RunError } from '@decant/core';
import type { Redis } from 'ioredis';
import type { OwnLog } from '../own-log.ts';

const LONGEST_RETRY_MS = 2000;

/**
 * Takes `redis://…`, `rediss://…` or `env:NAME`. The first connection must succeed. After that it reconnects without
 * end, and commands wait meanwhile, as BullMQ's workers need.
 */
export async function connectRedis(location: string, log?: OwnLog): Promise<Redis> {
  const { address, scheme, label } = parseLocation(location);
  if (scheme !== 'redis' && scheme !== 'rediss') {
    throw new RunError('INVALID_OPTION', 'The address of Redis must begin with redis:// or rediss://.', {
      hint: 'To keep a password off the command line, give env:NAME.',
    });
  }
  const { Redis: Client } = await import('ioredis');
  let hasConnected = false;
  let fault: unknown;
  const redis = new Client(address, {
    lazyConnect: true,
    // The default of two seconds holds the process open after a connection that has failed.
    disconnectTimeout: 200,
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => (hasConnected ? Math.min(attempt * 100, LONGEST_RETRY_MS) : null),
  });
  redis.on('error', (error) => {
    fault ??= error;
  });
  await redis.connect().catch((error) => {
    fault ??= error;
  });
  if (fault) {
    redis.disconnect();
    throw new RunError('CONNECTION_FAILED', `Could not connect to Redis: ${messageOf(fault)}`, { dataset: label });
  }
  hasConnected = true;
  const tellOfLoss = (): void => {
    log?.('warn', 'Lost touch with Redis. Jobs wait until it is back.');
    redis.once('ready', () => {
      log?.('info', 'Redis is back.');
      redis.once('reconnecting', tellOfLoss);
    });
  };
  return redis.once('reconnecting', tellOfLoss);
}
