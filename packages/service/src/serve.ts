import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { type Closable, closable } from './closable.ts';
import { FEATURES } from './features.ts';
import { Access } from './http/access.ts';
import type { Route } from './http/route.ts';
import { HttpServer } from './http/server.ts';
import { settingOf } from './limits.ts';
import type { ServeOptions } from './options.ts';
import { ownLog } from './own-log.ts';
import { Ledger } from './queue/ledger.ts';
import { LocalQueue } from './queue/local-queue.ts';
import { RedisQueue } from './queue/redis-queue.ts';
import { pipelineJob } from './runs/pipeline-job.ts';
import { specFolderOf } from './spec-folder.ts';
import { State } from './state/state.ts';

/** A running service. */
export interface Service extends Closable {
  /** Where it listens. */
  readonly url: string;
}

/** Runs the schedules, the queue, the API and the page, until it is closed. */
export async function serve(options: ServeOptions = {}): Promise<Service> {
  const access = new Access(options);
  const port = settingOf(options, 'port');
  const drainSeconds = settingOf(options, 'drainSeconds');
  const limits = { maxQueue: settingOf(options, 'maxQueue'), jobSeconds: settingOf(options, 'jobSeconds') };
  const log = ownLog(options);
  const folder = await specFolderOf(options);
  const local = new LocalQueue(options);
  const state = await State.open(options.state ?? join(folder, '.decant'));
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let redis: RedisQueue | undefined;
  try {
    redis = options.redis === undefined ? undefined : await RedisQueue.open(options.redis, log);
    const jobs = new Ledger({ state, local, redis, log, ...limits });
    const status = () => ({
      json: { queue: redis ? 'redis' : 'embedded', jobs: jobs.count, isStopping: stopping.signal.aborted, ...limits },
    });
    const routes: Route[] = [{ method: 'GET', path: '/api/status', handle: status }];
    for (const feature of FEATURES) {
      routes.push(...(await feature({ options, folder, state, jobs, log, signal: stopping.signal })));
    }
    const http = new HttpServer(routes, access, log);
    const url = await http.listen(port);
    jobs.start();
    if (redis && !(await redis.mayHaveWorkers(pipelineJob)))
      log('warn', 'No worker is connected yet. Jobs wait until `decant worker` runs.');
    const closing = closable(async () => {
      const deadline = Date.now() + drainSeconds * 1000;
      stopping.abort();
      // The API stays up meanwhile, so that a run can be watched or cancelled.
      await jobs.stop(drainSeconds);
      await http.close(deadline);
      state.close();
    });
    return { url, ...closing };
  } catch (error) {
    stopping.abort();
    await redis?.close();
    state.close();
    throw error;
  }
}
