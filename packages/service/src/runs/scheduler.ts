import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@decant/core';
import type { ServiceContext } from '../features.ts';
import { settingOf } from '../limits.ts';
import { History } from './history.ts';
import { Runner } from './runner.ts';
import { Schedules } from './schedules.ts';
import { Specs } from './specs.ts';
import { MIGRATIONS } from './tables.ts';
import { checkTimeZone } from './ticks.ts';

const BEAT_MS = 250;
/** How old the reading of the specs may be when nothing is due and nobody asks. */
const IDLE_AGE_MS = 5000;

/** Turns the ticks of schedules into runs. */
export class Scheduler {
  readonly specs: Specs;
  readonly history: History;
  readonly schedules: Schedules;
  readonly runner: Runner;
  readonly #context: ServiceContext;
  readonly #clock: () => number;

  constructor(context: ServiceContext) {
    const { state, options, folder, log } = context;
    state.migrate('runs', MIGRATIONS);
    this.#context = context;
    this.#clock = options.clock ?? Date.now;
    this.specs = new Specs(folder, log);
    this.history = new History(state.database, settingOf(options, 'keepRuns'));
    this.schedules = new Schedules(state.database, this.specs, checkTimeZone(options.timeZone));
    this.runner = new Runner(context, this.specs, this.history);
  }

  /** Picks up edits, unless the specs were read within so many milliseconds. */
  async refresh(age: number): Promise<void> {
    await this.specs.refresh(age);
    const { state } = this.#context;
    if (state.database.open) state.atomically(() => this.schedules.reconcile(this.#clock()));
  }

  /** Until the server stops. */
  async keepTime(): Promise<void> {
    const { signal, log } = this.#context;
    let lastFault: string | undefined;
    while (await sleep(BEAT_MS, true, { signal }).catch(() => false)) {
      const fault = await this.#beat().then(() => undefined, messageOf);
      if (fault !== undefined && fault !== lastFault) log('error', `Schedules are held up. ${fault}`);
      lastFault = fault;
    }
  }

  async #beat(): Promise<void> {
    const { state, signal, log } = this.#context;
    await this.refresh(this.schedules.dueAt(this.#clock()).length > 0 ? 0 : IDLE_AGE_MS);
    if (signal.aborted) return;
    const now = this.#clock();
    state.atomically(() => {
      for (const { pipeline, cron, due } of this.schedules.dueAt(now)) {
        const scheduledFor = new Date(due).toISOString();
        this.schedules.advance(pipeline, cron, now);
        if (this.history.isActive(pipeline))
          log('warn', `Skipped the tick of ${scheduledFor}: ${pipeline} has not ended.`);
        else this.runner.owe({ pipeline, trigger: 'schedule', scheduledFor });
      }
    });
    this.runner.startOwed();
  }
}
