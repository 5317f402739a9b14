import { type Connection, DataStore, Endpoint, inDataset, RunError } from '@decant/core';
import type { Knex } from 'knex';

const LABEL = 'knex';

/** What `knex(config)` returns, or one of its transactions. Decant itself never loads knex. */
export interface KnexInstance {
  readonly client: unknown;
  raw(...parameters: never[]): unknown;
}

/**
 * The database of a knex instance, as a store. PostgreSQL, MySQL and SQLite files get all that their locations do; any
 * other dialect gets plain batches of statements. Closing the store leaves the instance open.
 */
export function fromKnex(knex: KnexInstance): DataStore {
  if (typeof knex !== 'function' || !('client' in knex)) {
    throw new RunError('INVALID_OPTION', 'fromKnex needs a knex instance.', {
      hint: 'Pass what knex(config) returns.',
    });
  }
  const open = async (): Promise<Connection> =>
    (await import('./connect.ts')).connectLike(knex as Knex).catch((error) => Promise.reject(inDataset(error, LABEL)));
  return new DataStore(new Endpoint(async () => ({ connection: await open(), label: LABEL })));
}
