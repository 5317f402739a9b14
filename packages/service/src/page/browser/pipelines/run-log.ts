import type { LogPage } from '../../../runs/shapes.ts';
import { api, pathOf } from '../api.ts';
import { h } from '../dom.ts';
import { panel, time } from '../widgets.ts';

const TONES: Readonly<Record<string, string>> = { debug: 'soft', warn: 'warn', error: 'bad' };
const CLOCK: Intl.DateTimeFormatOptions = { timeStyle: 'medium', hourCycle: 'h23' };

/** A run's log, which grows at its end. */
export class RunLog {
  readonly run: string;
  readonly element = panel('Log', 'log', []);
  #after = 0;
  #isComplete = false;

  constructor(run: string) {
    this.run = run;
  }

  /** Adds one page of entries, and says whether more may follow. */
  async extend(): Promise<boolean> {
    if (this.#isComplete) return false;
    const { entries, next, isComplete } = await api<LogPage>(`${pathOf('runs', this.run, 'log')}?after=${this.#after}`);
    const { element } = this;
    const isFollowing = element.scrollTop + element.clientHeight >= element.scrollHeight - 4;
    for (const { time: when, level, step, message } of entries) {
      const place = step !== undefined && h('span', { class: 'soft' }, `[${step}] `);
      element.append(h('div', { class: TONES[level] }, time(when, CLOCK), h('span', {}, place, message)));
    }
    if (isComplete && !element.hasChildNodes()) element.append('Nothing was logged.');
    if (isFollowing) element.scrollTop = element.scrollHeight;
    [this.#after, this.#isComplete] = [next, isComplete];
    return !isComplete;
  }
}
