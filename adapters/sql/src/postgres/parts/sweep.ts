import type { Session } from '../../contracts.ts';
import { literal } from '../dialect.ts';
import { sqlName } from '../table-name.ts';
import { type LoadName, lockOf, SHARED_TABLE, tableOf } from './names.ts';

type Sweeper = Pick<Session, 'lookUp' | 'run'>;

const BRIEFLY = "SET LOCAL lock_timeout = '5s'";
const LOAD_ID = `substring(c.relname FROM '${SHARED_TABLE}')`;
const OWN_TABLES = `FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relname ~ '${SHARED_TABLE}' AND c.relkind = 'r' AND pg_has_role(c.relowner, 'USAGE')`;

/** Drops the tables of a load that has ended. The log goes first: without it, no part can commit. */
export async function removeLoad(session: Sweeper, load: LoadName): Promise<void> {
  // Statements that are sent together are one transaction. One for all tables could run out of locks.
  const drop = (table: string): Promise<number> => session.run(`${BRIEFLY}; DROP TABLE IF EXISTS ${table}`);
  await drop(tableOf(load));
  const tables = await session.lookUp(`SELECT n.nspname, c.relname ${OWN_TABLES} AND ${LOAD_ID} = ${literal(load.id)}`);
  for (const [schema, table] of tables) await drop(sqlName(String(schema), String(table)));
}

/** Removes what killed loads have left. What can't go now is left for the next load, which it doesn't hinder. */
export async function sweep(session: Sweeper): Promise<void> {
  for (const [schema, id] of await session.lookUp(`SELECT DISTINCT n.nspname, ${LOAD_ID} ${OWN_TABLES}`)) {
    const load = { schema: String(schema), id: String(id) };
    const [[hasEnded]] = await session.lookUp(`SELECT pg_try_advisory_xact_lock(${lockOf(load.id)})`);
    if (hasEnded === 't') await removeLoad(session, load).catch(() => {});
  }
}
