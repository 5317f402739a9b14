import { concealer } from '../secrets.ts';
import type { Scheduler } from './scheduler.ts';
import type { PipelineDetail, PipelineList, PipelineSummary } from './shapes.ts';
import type { Spec } from './specs.ts';

/** Pipelines as the API shows them. */
export class Views {
  readonly #scheduler: Scheduler;
  readonly #conceal = concealer();

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  list(): PipelineList {
    const { all } = this.#scheduler.specs;
    return {
      timeZone: this.#scheduler.schedules.timeZone,
      pipelines: all.map((spec) => this.#summary(spec)),
      graph: {
        nodes: all.map(({ id }) => ({ id, label: id })),
        edges: all.flatMap(({ id, dependencies }) => dependencies.map((from) => ({ from, to: id }))),
      },
    };
  }

  detail(spec: Spec): PipelineDetail {
    const { id, steps } = spec;
    return {
      ...this.#summary(spec),
      graph: {
        nodes: steps.map((name) => ({ id: name, label: name })),
        edges: steps.slice(1).map((to, index) => ({ from: steps[index], to })),
      },
      lastSuccess: this.#scheduler.history.lastSuccess(id) ?? null,
    };
  }

  #summary({ id, title, description, schedule, dependencies, mistakes }: Spec): PipelineSummary {
    const lastRun = this.#scheduler.history.latest(id) ?? null;
    const next = mistakes.length > 0 ? undefined : this.#scheduler.schedules.nextOf(id);
    return {
      id,
      title: title === undefined ? null : this.#conceal(title),
      description: description === undefined ? null : this.#conceal(description),
      state: mistakes.length > 0 && lastRun?.endedAt !== null ? 'invalid' : (lastRun?.state ?? 'new'),
      schedule: schedule ?? null,
      nextRun: next === undefined ? null : new Date(next).toISOString(),
      dependencies,
      mistakes,
      lastRun,
    };
  }
}
