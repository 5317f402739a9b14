// What `copy` and `audit` need to send their work to workers.
import { RunError } from '@decant/core';
import type { WorkersOptions } from '@decant/service';
import type { Command } from 'commander';
import { count } from './arguments.ts';
import type { Session } from './session.ts';

export type RedisFlags = Partial<Pick<WorkersOptions, 'redis' | 'waitSeconds'>>;

export function withRedisOptions(command: Command): Command {
  return command
    .optionsGroup('On several machines:')
    .option('--redis <url>', 'have the workers of this Redis read the source; env:NAME reads the URL from there')
    .option('--wait-seconds <seconds>', 'how long to go without any worker (default: 60)', count);
}

/** Nothing if the work is to be done here. */
export function workersOf({ redis, waitSeconds }: RedisFlags, session: Session): WorkersOptions | undefined {
  if (redis !== undefined) return { redis, waitSeconds, onWaiting: (message) => session.tell(message) };
  if (waitSeconds !== undefined) throw new RunError('INVALID_OPTION', '--wait-seconds needs --redis.');
  return undefined;
}
