import { setMaxListeners } from 'node:events';
import { given, grouped, inStep, type Notice, placeText, RunError, SourceStream, source } from '@decant/core';
import type { Log } from '../log.ts';
import { type ErrorPolicy, Faults, type RowEvent } from './faults.ts';
import type { Presenters } from './records.ts';
import type { StepScope } from './scope.ts';
import { Shared } from './shared.ts';

/** Of each kind, for each step. All of them still reach `onEvent`. */
const MOST_EVENTS_LOGGED = 10;

export interface GraphOptions {
  readonly log: Log;
  readonly signal?: AbortSignal;
  readonly shared?: Shared;
  /** The default is `stop`. */
  readonly onError?: ErrorPolicy;
  readonly onEvent?: (event: RowEvent) => void;
  readonly presenters?: Presenters;
  /** Logs the rows that leave each step: all of them, or so many. */
  readonly printData?: boolean | number;
  readonly printSql?: boolean;
  /** For statistics, events and the log. */
  readonly phase?: string;
  /** Which notices are worth telling. By default all. */
  readonly tells?: (notice: Notice) => boolean;
  /** Runs when every row has been read, even if errors were collected. */
  readonly beforeCommit?: () => Promise<void>;
  /** Runs when every target is prepared. If it rejects, none commits. */
  readonly onPrepared?: () => Promise<void>;
  /** For a target that names no dataset. By default that of the first source. */
  readonly datasetName?: () => Promise<string | undefined>;
}

/** What the steps of one graph have in common: its signal, its first error, and what is to be freed. */
export class RunState {
  readonly signal: AbortSignal;
  readonly sources = new Set<SourceStream>();
  readonly afterCommit: (() => Promise<void>)[] = [];
  firstError: { readonly error: unknown } | undefined;
  /** The first of the errors that the policy collected. */
  firstCollected: RowEvent | undefined;
  readonly #options: GraphOptions;
  readonly #shared: Shared;
  readonly #controller = new AbortController();
  readonly #cleanUps: (() => void | Promise<void>)[] = [];

  constructor(options: GraphOptions) {
    this.#options = options;
    this.#shared = options.shared ?? new Shared();
    this.signal = AbortSignal.any([this.#controller.signal, ...(options.signal ? [options.signal] : [])]);
    setMaxListeners(0, this.signal);
  }

  /** Errors that follow the first, or Ctrl-C, are only its echoes. */
  readonly fail = (error: unknown): void => {
    if (this.signal.aborted) return;
    this.firstError = { error };
    this.#controller.abort();
  };

  scope(name: string): StepScope {
    const { onError = 'stop', presenters, phase } = this.#options;
    const log = this.#options.log.of(phase === undefined ? name : `${phase}: ${name}`);
    return {
      signal: this.signal,
      log,
      shared: this.#shared,
      presenters,
      faults: new Faults(name, onError, (event, count) => this.#note(event, count, log)),
      source: (from) => {
        const named = (typeof from === 'string' && this.#shared.locations.get(from)) || from;
        const stream = named instanceof SourceStream ? named : source(named);
        this.sources.add(stream);
        return stream;
      },
      defer: (cleanUp) => void this.#cleanUps.push(cleanUp),
      afterCommit: (work) => {
        this.afterCommit.push(() => work().catch((error) => Promise.reject(inStep(error, name))));
      },
      fail: (error) => this.fail(inStep(error, name)),
    };
  }

  /** Stops what is still running, and frees all. A failure to do so would only hide the run's own outcome. */
  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(0).reverse())
      await Promise.resolve()
        .then(cleanUp)
        .catch(() => {});
    this.#controller.abort(new RunError('ABORTED', 'The run has ended.'));
    await Promise.allSettled([...this.sources].map((stream) => stream.release()));
  }

  #note(event: RowEvent, count: number, log: Log): void {
    if (event.kind === 'error') this.firstCollected ??= event;
    this.#options.onEvent?.(given({ ...event, phase: this.#options.phase }));
    const level = event.kind === 'error' ? 'error' : count === 0 ? 'info' : 'warn';
    if (count === MOST_EVENTS_LOGGED + 1)
      log.write(level, `Only the first ${grouped(MOST_EVENTS_LOGGED)} of these are logged.`);
    if (count > MOST_EVENTS_LOGGED) return;
    const place = placeText({ ...event, step: undefined });
    const outcome = event.kind === 'dropped' && count > 0 ? 'Dropped. ' : '';
    log.write(level, `${place && `${place}: `}${outcome}${event.message}`);
  }
}
