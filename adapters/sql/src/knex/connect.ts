import { promisify } from 'node:util';
import { type Connection, RunError } from '@decant/core';
import type { Knex } from 'knex';
import { connectMysql } from '../mysql/connect.ts';
import { connectPostgres } from '../postgres/connect.ts';
import type { ServerAccess } from '../server.ts';
import { connectSqlite } from '../sqlite/connect.ts';
import { PlainConnection } from './plain-connection.ts';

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

export async function connectLike(knex: Knex): Promise<Connection> {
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
