import { RunError } from '@decant/core';
import { z } from 'zod';
import type { ServiceContext } from '../features.ts';
import type { Request, Route } from '../http/route.ts';
import { Scheduler } from './scheduler.ts';
import type { Spec } from './specs.ts';
import { Views } from './views.ts';

/** So that a page that polls doesn't have the folder read each time. */
const SHOWN_AGE_MS = 1000;

/** A run takes nothing from a request: a variable could name a path, a database or a secret. */
const nothing = z.strictObject({});
const runsQuery = z.object({
  before: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});
const logQuery = z.object({ after: z.coerce.number().int().min(0).default(0) });

export async function pipelinesFeature(context: ServiceContext): Promise<Route[]> {
  const scheduler = new Scheduler(context);
  const { specs, history, runner } = scheduler;
  const views = new Views(scheduler);
  await scheduler.refresh(0);
  void scheduler.keepTime();

  async function specOf({ params }: Request, age = SHOWN_AGE_MS): Promise<Spec> {
    await scheduler.refresh(age);
    return specs.named(params.id);
  }

  return [
    {
      method: 'GET',
      path: '/api/pipelines',
      async handle() {
        await scheduler.refresh(SHOWN_AGE_MS);
        return { json: views.list() };
      },
    },
    {
      method: 'GET',
      path: '/api/pipelines/:id',
      handle: async (request) => ({ json: views.detail(await specOf(request)) }),
    },
    {
      method: 'GET',
      path: '/api/pipelines/:id/runs',
      async handle(request) {
        const { limit, before } = request.query(runsQuery);
        return { json: { runs: history.list((await specOf(request)).id, limit, before) } };
      },
    },
    {
      method: 'POST',
      path: '/api/pipelines/:id/runs',
      async handle(request) {
        request.query(nothing);
        await request.json(nothing);
        const run = runner.runNow(await specOf(request, 0));
        return { status: 202, json: run, headers: { location: `/api/runs/${run.id}` } };
      },
    },
    { method: 'GET', path: '/api/runs/:id', handle: ({ params }) => ({ json: history.get(params.id) }) },
    {
      method: 'GET',
      path: '/api/runs/:id/log',
      handle: ({ params, query }) => ({ json: history.logAfter(params.id, query(logQuery).after) }),
    },
    {
      method: 'POST',
      path: '/api/runs/:id/cancel',
      handle({ params }) {
        const run = history.get(params.id);
        if (!context.jobs.cancel(run.id)) throw new RunError('INVALID_STATE', 'The run has ended already.');
        return { status: 202, json: run };
      },
    },
  ];
}
