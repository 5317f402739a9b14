import { relative, resolve } from 'node:path';
import type { State } from '../state/state.ts';
import type { NewJob } from './jobs.ts';

const MIGRATIONS = [
  `CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    input TEXT,
    stays_local INTEGER NOT NULL,
    begun TEXT,
    is_cancelled INTEGER NOT NULL DEFAULT 0
  ) STRICT`,
];

/** Noted before a job can have done anything: as it starts here, or as it is sent to Redis. */
type Begun = 'here' | 'redis';

export interface StoredJob extends NewJob<unknown> {
  readonly kind: string;
  readonly begun: Begun | null;
  readonly isCancelled: boolean;
}

interface JobRow extends Pick<StoredJob, 'kind' | 'begun'> {
  readonly payload: string;
  readonly input: string | null;
  readonly stays_local: number;
  readonly is_cancelled: number;
}

/** The jobs that have not ended. */
export class JobTable {
  readonly #state: State;

  constructor(state: State) {
    state.migrate('jobs', MIGRATIONS);
    this.#state = state;
  }

  count(): number {
    return this.#state.database.prepare('SELECT count(*) FROM jobs').pluck().get() as number;
  }

  ids(): string[] {
    return this.#state.database.prepare<[], string>('SELECT id FROM jobs ORDER BY number').pluck().all();
  }

  get(id: string): StoredJob | undefined {
    const row = this.#state.database.prepare<[string], JobRow>('SELECT * FROM jobs WHERE id = ?').get(id);
    return (
      row && {
        id,
        kind: row.kind,
        payload: JSON.parse(row.payload),
        input: row.input === null ? undefined : resolve(this.#state.folder, row.input),
        staysLocal: row.stays_local === 1,
        begun: row.begun,
        isCancelled: row.is_cancelled === 1,
      }
    );
  }

  add(kind: string, { id, payload, input, staysLocal }: NewJob<unknown>): void {
    const { database, folder } = this.#state;
    database
      .prepare('INSERT INTO jobs (id, kind, payload, input, stays_local) VALUES (?, ?, ?, ?, ?)')
      .run(id, kind, JSON.stringify(payload), input === undefined ? null : relative(folder, input), staysLocal ? 1 : 0);
  }

  markBegun(id: string, begun: Begun): void {
    this.#state.database.prepare('UPDATE jobs SET begun = ? WHERE id = ?').run(begun, id);
  }

  markCancelled(id: string): boolean {
    return this.#state.database.prepare('UPDATE jobs SET is_cancelled = 1 WHERE id = ?').run(id).changes > 0;
  }

  remove(id: string): void {
    this.#state.database.prepare('DELETE FROM jobs WHERE id = ?').run(id);
  }
}
