import { RunError } from '@decant/core';
import type { Database } from 'better-sqlite3';
import type { State } from '../state/state.ts';
import type { Resource, ResourceList, ResourceState } from './shapes.ts';

const MIGRATIONS = [
  `CREATE TABLE resources (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    resource TEXT NOT NULL,
    job TEXT UNIQUE,
    id TEXT AS (resource ->> 'id') STORED UNIQUE,
    state TEXT AS (resource ->> 'state') STORED,
    hash TEXT AS (resource ->> '$.file.hash') STORED,
    ckan TEXT AS (resource ->> '$.ckan.state') STORED
  ) STRICT;
  CREATE INDEX resources_by_state ON resources (state, ckan);
  CREATE INDEX resources_by_hash ON resources (hash)`,
];

/** The table of resources. Each is kept as the API gives it, beside the id of the job that it is waiting for. */
export class ResourceStore {
  readonly #database: Database;

  constructor(state: State) {
    state.migrate('resources', MIGRATIONS);
    this.#database = state.database;
  }

  get(id: string): Resource {
    const resource = this.#first('id = ?', id);
    if (resource) return resource;
    throw new RunError('NOT_FOUND', 'There is no such resource.');
  }

  /** Nothing, if the resource was deleted or corrected since the job was queued. */
  waitingFor(job: string): Resource | undefined {
    return this.#first('job = ?', job);
  }

  jobOf(id: string): string | undefined {
    return this.#plucked<string | null>('SELECT job FROM resources WHERE id = ?', id)[0] ?? undefined;
  }

  nextForCkan(): Resource | undefined {
    return this.#first("state = 'ready' AND ckan = ?", 'pending');
  }

  isUnchanged({ id, revision }: Resource): boolean {
    return this.#first('id = ?', id)?.revision === revision;
  }

  refersTo(hash: string): boolean {
    return this.#first('hash = ?', hash) !== undefined;
  }

  references(): { id: string; hash: string | null }[] {
    return this.#database.prepare<[], { id: string; hash: string | null }>('SELECT id, hash FROM resources').all();
  }

  list(limit: number, before = Number.MAX_SAFE_INTEGER): Omit<ResourceList, 'maxFileBytes'> {
    const rows = this.#database
      .prepare<[number, number], { position: number; resource: string }>(
        'SELECT position, resource FROM resources WHERE position < ? ORDER BY position DESC LIMIT ?',
      )
      .all(before, limit + 1);
    const counts = this.#database
      .prepare<[], [ResourceState, number]>('SELECT state, count(*) FROM resources GROUP BY state')
      .raw()
      .all();
    return {
      resources: rows.slice(0, limit).map(({ resource }) => JSON.parse(resource)),
      next: rows.length > limit ? rows[limit - 1].position : null,
      counts: Object.fromEntries(counts),
    };
  }

  put(resource: Resource, job: string | null = null): Resource {
    this.#database
      .prepare(
        `INSERT INTO resources (resource, job) VALUES (?, ?)
        ON CONFLICT (id) DO UPDATE SET resource = excluded.resource, job = excluded.job`,
      )
      .run(JSON.stringify(resource), job);
    return resource;
  }

  delete(id: string): void {
    this.#database.prepare('DELETE FROM resources WHERE id = ?').run(id);
  }

  #first(condition: string, value: string): Resource | undefined {
    const [text] = this.#plucked<string>(`SELECT resource FROM resources WHERE ${condition} LIMIT 1`, value);
    return text === undefined ? undefined : JSON.parse(text);
  }

  #plucked<T>(query: string, value: string): T[] {
    return this.#database.prepare<[string], T>(query).pluck().all(value);
  }
}
