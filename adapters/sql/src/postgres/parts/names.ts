// What the processes of a shared load agree on. The 1 in a name is the version of all this.
import { createHash, randomBytes } from 'node:crypto';
import type { Layout, Widening } from '../../load/layout.ts';
import { sqlName } from '../table-name.ts';

/** Matches a load's log and its parts' tables, and captures the load's id. */
export const SHARED_TABLE = '^decant_staged_1_([0-9a-f]{14})_(log|[0-9a-f]{14})$';

export interface LoadName {
  readonly schema: string;
  readonly id: string;
}

export interface Ticket extends LoadName {
  /** Those of the parts adopted so far. Their number is the round in which a part is staged. */
  readonly widenings: readonly Widening[];
  readonly signature: string;
}

/** A part's first entry in the log. The entries after it are its notes. */
export interface Claim {
  /** The id of the table that holds its rows. */
  readonly table: string;
  readonly rowCount: number;
  readonly noteCount: number;
  /** Those beyond the ticket's. */
  readonly widenings: readonly Widening[];
}

export function newId(): string {
  return randomBytes(7).toString('hex');
}

export function tableOf({ schema, id }: LoadName, table = 'log'): string {
  return sqlName(schema, `decant_staged_1_${id}_${table}`);
}

/** The advisory lock that a load holds for as long as it lives. */
export function lockOf(id: string): string {
  return `${BigInt(`0x${id}`)}::bigint`;
}

export function signatureOf({ sql, columns, table }: Layout): string {
  return createHash('sha256')
    .update(JSON.stringify([sql, columns, table]))
    .digest('hex');
}
