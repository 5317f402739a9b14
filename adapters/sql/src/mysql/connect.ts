import { type Connection, RunError } from '@decant/core';
import type { ConnectionOptions } from 'mysql2';
import { SqlConnection } from '../connection.ts';
import { type ServerAccess, withEscapedPassword } from '../server.ts';
import { MysqlClient } from './client.ts';
import { MysqlDialect } from './dialect.ts';
import { MysqlSession } from './session.ts';
import { MysqlWriter } from './writer.ts';

/** The first two, MySQL's and MariaDB's, don't pad with spaces. Servers that have neither get the third. */
const SERVER = `SELECT VERSION(), DATABASE(), @@hostname, @@port, @@datadir, CURRENT_USER(),
  (SELECT COLLATION_NAME FROM information_schema.COLLATIONS
   WHERE COLLATION_NAME IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin', 'utf8mb4_bin')
   ORDER BY COLLATION_NAME = 'utf8mb4_bin' LIMIT 1)`;

function settingsFor(address: string): ConnectionOptions {
  const uri = withEscapedPassword(address);
  const { hostname, searchParams } = new URL(uri);
  // Without TLS, MySQL's default login needs the server's key. Only on this machine can nobody swap it on the way.
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  return isLocal && !searchParams.has('allowPublicKeyRetrieval') ? { uri, allowPublicKeyRetrieval: true } : { uri };
}

export async function connectMysql(access: ServerAccess<ConnectionOptions>): Promise<Connection> {
  const first = await MysqlClient.connect(access);
  try {
    const [facts] = await first.lookUp(SERVER);
    const [version, database] = facts;
    if (database === null) {
      throw new RunError('INVALID_OPTION', 'The location names no database.', {
        hint: 'Add one, as in mysql://host/shop.',
      });
    }
    const dialect = new MysqlDialect(String(version).includes('MariaDB') ? 'MariaDB' : 'MySQL', String(facts.at(-1)));
    const openSession = async (): Promise<MysqlSession> => new MysqlSession(await MysqlClient.connect(access), dialect);
    const openLoading = async (): Promise<MysqlSession> =>
      new MysqlSession(await MysqlClient.connect(access, { multipleStatements: true }), dialect);
    const openWriter = (): Promise<MysqlWriter> => MysqlWriter.open(openLoading);
    const identity = `mysql:${JSON.stringify(facts)}`;
    return new SqlConnection({ dialect, identity, openSession, openWriter }, new MysqlSession(first, dialect));
  } catch (error) {
    await first.close();
    throw error;
  }
}

export function connectToUrl(address: string): Promise<Connection> {
  return connectMysql({ settings: () => settingsFor(address) });
}
