import type { Connection } from '@decant/core';
import type { ClientConfig } from 'pg';
import { SqlConnection } from '../connection.ts';
import type { Database } from '../contracts.ts';
import { type ServerAccess, withEscapedPassword } from '../server.ts';
import { PostgresClient } from './client.ts';
import { postgresDialect } from './dialect.ts';
import { PostgresPart } from './parts/part.ts';
import { PostgresSession } from './session.ts';
import { PostgresWriter } from './writer.ts';

/** Two locations share a transaction only if the same names mean the same tables, with the same rights. */
const IDENTITY = `SELECT extract(epoch FROM pg_postmaster_start_time()), current_database(), current_user, current_schemas(false)`;

export async function connectPostgres(access: ServerAccess<ClientConfig>): Promise<Connection> {
  const openSession = async (): Promise<PostgresSession> => new PostgresSession(await PostgresClient.connect(access));
  const session = await openSession();
  try {
    const identity = `postgres:${JSON.stringify(await session.lookUp(IDENTITY))}`;
    const openWriter = (): Promise<PostgresWriter> => PostgresWriter.open(openSession);
    const beginPart: Database['beginPart'] = (ticket, part, layoutOf) =>
      new PostgresPart(openSession, ticket, part, layoutOf);
    return new SqlConnection({ dialect: postgresDialect, identity, openSession, openWriter, beginPart }, session);
  } catch (error) {
    await session.close();
    throw error;
  }
}

export function connectToUrl(address: string): Promise<Connection> {
  return connectPostgres({ settings: () => ({ connectionString: withEscapedPassword(address) }) });
}
