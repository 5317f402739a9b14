import { AsyncLocalStorage } from 'node:async_hooks';
import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { type CopyOptions, copy, DecantError, source, type WriteMode } from 'decant';
import { expect, vi } from 'vitest';
import { CommitGroup } from '../../packages/core/src/delivery/commit-group.ts';
import { collect, scratch } from '../helpers.ts';
import { watchMoments } from './moments.js';
import { PLAIN_FILES, type Place, type Store } from './stores.ts';

/** A sweep tries so many moments in each phase of each mode. Otherwise a test tries one moment in all. */
export const IS_SWEEP = process.env.FAULT_MOMENTS !== undefined;
export const MOMENTS = Number(process.env.FAULT_MOMENTS ?? 1);
export const TIME_LIMIT = { timeout: 60_000 * MOMENTS };
const SEED = process.env.FAULT_SEED ?? '1';

/** A few batches. */
const ROW_COUNT = 600;

export const PHASES = ['writing', 'preparing', 'committing'] as const;
export type Phase = (typeof PHASES)[number];

export interface Moment {
  readonly index: number;
  readonly name: string;
  readonly phase: Phase;
}

type Listener = (name: string) => unknown;
const listeners = new AsyncLocalStorage<Listener | undefined>();
await watchMoments((name: string) => {
  const listener = listeners.getStore();
  // What the listener itself does is no part of the run.
  return listener && listeners.run(undefined, listener, name);
});

/** Some of the items: the same for the same seed and test, and others for any other. */
export function seeded<T>(items: readonly T[], count = MOMENTS, salt = ''): T[] {
  const prefix = `${SEED} ${expect.getState().currentTestName} ${salt}`;
  const ranked = items.map((item, index) => ({ item, rank: createHash('sha1').update(`${prefix} ${index}`).digest() }));
  return ranked
    .sort((a, b) => a.rank.compare(b.rank))
    .slice(0, count)
    .map(({ item }) => item);
}

/** Short of a sweep, the formats that are written in one and the same way share out a list of cases. */
export function shareOf<T>(store: Store, cases: readonly T[]): readonly T[] {
  const place = PLAIN_FILES.indexOf(store);
  return IS_SWEEP || place < 0 ? cases : [cases[(place + Number(SEED)) % cases.length]];
}

/** Rows by their ids. */
export type Rows = ReadonlyMap<number, string>;

export function rowsOf(tag: string, first: number, count: number): Rows {
  return new Map(Array.from({ length: count }, (_, index) => [first + index, tag]));
}

function textOf(id: number, tag: string) {
  return `${tag} ${String(id).padStart(120, '_')}`;
}

export function csvOf(rows: Rows) {
  return `id,text\n${Array.from(rows, ([id, tag]) => `${id},${textOf(id, tag)}\n`).join('')}`;
}

export function fileOf(rows: Rows) {
  return scratch({ 'in.csv': csvOf(rows) })('in.csv');
}

/** As in `old 1-20, new 101-700`. A row that is missing, repeated or damaged shows as a further part. */
export function summaryOf(rows: Iterable<readonly [number, string]> | undefined) {
  if (!rows) return 'absent';
  const parts: { tag: string; first: number; last: number }[] = [];
  for (const [id, tag] of [...rows].sort((a, b) => a[0] - b[0])) {
    const part = parts.at(-1);
    if (part?.tag === tag && part.last === id - 1) part.last = id;
    else parts.push({ tag, first: id, last: id });
  }
  return parts.map(({ tag, first, last }) => `${tag} ${first}-${last}`).join(', ');
}

export function summaryAt(location: string, format?: string) {
  const tagOf = (id: number, text: string) => (text === textOf(id, text?.split(' ')[0]) ? text.split(' ')[0] : text);
  return collect(source(location, { format }).records()).then(
    (records) => summaryOf(records.map(({ id, text }) => [id, tagOf(id, text)])),
    (error) => (error.code === 'NOT_FOUND' ? 'absent' : Promise.reject(error)),
  );
}

/** What a load makes of the rows that were there. */
export function loaded(before: Rows | undefined, mode: WriteMode, rows: Rows): Rows {
  return new Map([...(mode === 'replace' ? [] : (before ?? [])), ...rows]);
}

/** The error of some work, if it has one. Anything but Decant's own would show users a stack trace. */
export function errorOf(work: Promise<unknown>) {
  return work.then(
    () => undefined,
    (error) => (error instanceof DecantError ? error : Promise.reject(error)),
  );
}

/** Holds a run until other work ends, which may be waiting for the run's lock. The time decides only the order. */
export function pauseFor(work: Promise<unknown>) {
  return Promise.race([work.catch(() => {}), setTimeout(150)]);
}

const traces = new Map<string, Moment[]>();

/** One load into a dataset of its own, which has old rows unless it is to be created. */
export class Trial {
  readonly old: Rows | undefined;
  readonly rows: Rows;
  readonly file: string;

  private constructor(
    readonly store: Store,
    readonly mode: WriteMode,
    readonly place: Place,
    oldCount: number,
  ) {
    this.old = mode === 'create' ? undefined : rowsOf('old', 1, oldCount);
    this.rows = rowsOf('new', mode === 'append' ? 101 : 11, store.rowCount ?? ROW_COUNT);
    this.file = fileOf(this.rows);
  }

  static async begin(store: Store, mode: WriteMode, oldCount = 20) {
    const trial = new Trial(store, mode, await store.newPlace(), oldCount);
    if (trial.old) await trial.load(trial.old, 'create');
    return trial;
  }

  /** With enough old rows that reading them takes several batches. */
  static forReading(store: Store) {
    return Trial.begin(store, 'replace', (store.rowCount ?? ROW_COUNT) * 13);
  }

  /** The moments of such a load when nothing goes wrong. */
  static async momentsOf(store: Store, mode: WriteMode) {
    const key = `${store.name} ${mode}`;
    if (!traces.has(key)) traces.set(key, await (await Trial.begin(store, mode)).#trace());
    return traces.get(key);
  }

  /** A seeded choice. Short of a sweep, a store's modes take turns at the phases. */
  static async someMoments(store: Store, mode: WriteMode, phases: readonly Phase[] = PHASES, names = /./) {
    const moments = (await Trial.momentsOf(store, mode)).filter(({ name }) => names.test(name));
    const groups = phases
      .map((phase) => moments.filter((moment) => moment.phase === phase))
      .filter(({ length }) => length > 0);
    const turn = (store.modes.indexOf(mode) + store.name.length + Number(SEED)) % groups.length;
    const chosen = (IS_SWEEP ? groups : [groups[turn]]).flatMap((group) => seeded(group, MOMENTS, group[0].phase));
    expect(chosen).not.toEqual([]);
    return chosen;
  }

  /** The summaries of the dataset without the load and with it. */
  get outcomes() {
    return [summaryOf(this.old), summaryOf(loaded(this.old, this.mode, this.rows))];
  }

  get commandLine() {
    const { format, modes } = this.store;
    const key = modes.includes('upsert') ? ['--key', 'id'] : [];
    return ['copy', this.file, this.place.location, '--mode', this.mode, ...key, ...(format ? ['--to', format] : [])];
  }

  /** Another load, which no fault is aimed at. */
  load(rows: Rows, mode: WriteMode, location = this.place.location) {
    return copy(fileOf(rows), location, this.#options(mode));
  }

  /** Runs the load in this process, and gives its error. `listener` is called at each moment. */
  run(listener: (name: string, index: number) => unknown, options: CopyOptions = {}) {
    let index = 0;
    const load = () => copy(this.file, this.place.location, { ...this.#options(this.mode), ...options });
    return errorOf(listeners.run((name) => listener(name, index++), load));
  }

  summary(location = this.place.location) {
    return summaryAt(location, this.store.format);
  }

  /** After a run that could not clear up: the next one must succeed, and clear up for it. */
  async expectRecovery(outcomes: readonly string[], message: string) {
    const { store } = this;
    await store.line?.settled();
    const isJournalled = store.journals && (this.mode === 'append' || this.mode === 'upsert');
    if (!isJournalled) expect(outcomes, message).toContain(await this.summary());
    await this.load(rowsOf('next', 9001, 1), 'append');
    const withNext = outcomes.map((outcome) => `${outcome}, next 9001-9001`.replace('absent, ', ''));
    expect(withNext, message).toContain(await this.summary());
    if (!store.keepsLeftovers) expect(await this.place.leftovers(), message).toEqual([]);
  }

  /** After a run that could clear up: its word on the outcome must be true, and nothing may be left. */
  async expectClean(hasFailed: boolean, message: string) {
    expect(await this.summary(), message).toBe(this.outcomes[hasFailed ? 0 : 1]);
    expect(await this.place.leftovers(), message).toEqual([]);
  }

  #options(mode: WriteMode): CopyOptions {
    return { mode, to: this.store.format, key: this.store.modes.includes('upsert') ? ['id'] : undefined };
  }

  async #trace() {
    const moments: Moment[] = [];
    using prepare = vi.spyOn(CommitGroup.prototype, 'prepare');
    using commit = vi.spyOn(CommitGroup.prototype, 'commit');
    const phase = () => PHASES[prepare.mock.calls.length + commit.mock.calls.length];
    expect(await this.run((name, index) => void moments.push({ index, name, phase: phase() }))).toBeUndefined();
    await this.expectClean(false, 'with no fault');
    return [...moments];
  }
}

export function nameOf({ index, name, phase }: Moment) {
  return `at moment ${index} (${name}, ${phase})`;
}
