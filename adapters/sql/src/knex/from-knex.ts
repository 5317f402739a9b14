import { promisify } from 'node:util';
import { type Connection, DataStore, Endpoint, inDataset, RunError } from '@decant/core';
import type { Knex } from 'knex';
import { connectMysql } from '../mysql/driver.ts';
import { connectPostgres } from '../postgres/driver.ts';
import type { ServerAccess } from '../server.ts';
import { connectSqlite } from '../sqlite/driver.ts';
import { PlainConnection } from './plain-connection.ts';

const LABEL = 'knex';

/** What `knex(config)` returns, or one of its transactions. Decant itself never loads knex. */
export interface KnexInstance {
  readonly client: unknown;
  raw(...parameters: never[]): unknown;
}

/** The parts of a knex client that say how it connects. */
interface KnexClient<Settings> {
  readonly dialect: string;
  readonly driverName: string;
  readonly config: Knex.Config;
  readonly connectionSettings?: Settings;
  readonly connectionConfigProvider?: () => Settings | Promise<Settings>;
  setSchemaSearchPath?(connection: unknown): Promise<unknown>;
}

/** Connects as the instance would, but outside its pool, which a load could otherwise drain and then wait for. */
function accessOf<Settings extends { password?: unknown }>(client: KnexClient<Settings>): ServerAccess<Settings> {
  return {
    async settings() {
      const known = ((await client.connectionConfigProvider?.()) ?? client.connectionSettings) as Settings;
      // knex makes the password a hidden property.
      const settings = { ...known, password: known.password };
      // It is knex's own, and mysql2 warns of options that it doesn't know.
      Reflect.deleteProperty(settings, 'expirationChecker');
      return settings;
    },
    async setUp(connection) {
      await client.setSchemaSearchPath?.(connection);
      const afterCreate = client.config.pool?.afterCreate;
      if (afterCreate) await promisify(afterCreate)(connection);
    },
  };
}

async function connect(knex: Knex): Promise<Connection> {
  const client: KnexClient<{ filename?: string; password?: string }> = knex.client;
  const { dialect, driverName, connectionSettings } = client;
  if (!knex.isTransaction && (connectionSettings || client.connectionConfigProvider)) {
    if (dialect === 'postgresql' && driverName === 'pg') return connectPostgres(accessOf(client));
    if (dialect === 'mysql' || dialect === 'mariadb') return connectMysql(accessOf(client));
    const file = connectionSettings?.filename;
    if (dialect === 'sqlite3' && file && !/^(:memory:$|file:)/.test(file)) return connectSqlite(file);
  }
  if (dialect === 'mysql' || dialect === 'mariadb') {
    throw new RunError(
      'UNSUPPORTED',
      "With MySQL a load can't be part of your transaction, which its DDL would commit.",
      {
        hint: 'Pass the knex instance itself.',
      },
    );
  }
  return new PlainConnection(knex);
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
    connect(knex as Knex).catch((error) => Promise.reject(inDataset(error, LABEL)));
  return new DataStore(new Endpoint(async () => ({ connection: await open(), label: LABEL })));
}
