import { type JsonObject, RunError } from '@decant/core';
import type { SharedStaging, Staging } from '../../contracts.ts';
import type { Layout } from '../../load/layout.ts';
import { ROW_NUMBER } from '../../load/merge-sql.ts';
import { stagedColumnsOf } from '../../load/stage.ts';
import { doubleQuoted } from '../../standard-sql.ts';
import { literal } from '../dialect.ts';
import type { PostgresSession } from '../session.ts';
import { PostgresStaging } from '../staging.ts';
import { type Claim, type LoadName, lockOf, newId, signatureOf, type Ticket, tableOf } from './names.ts';
import { removeLoad } from './sweep.ts';

type Connect = () => Promise<PostgresSession>;

async function apart<T>(connect: Connect, work: (session: PostgresSession) => Promise<T>): Promise<T> {
  const session = await connect();
  return work(session).finally(() => session.close());
}

/** The log goes beside the target, unless that schema is yet to be created. */
async function createLog(session: PostgresSession, { sql }: Layout, id: string): Promise<LoadName> {
  const [[schema]] = await session.lookUp(
    `SELECT coalesce((SELECT nspname FROM pg_namespace WHERE nspname = (parse_ident(${literal(sql)}))[1]), current_schema())`,
  );
  const name = { schema: String(schema), id };
  const columns = 'round int, part int, n int, entry bytea, PRIMARY KEY (round, part, n)';
  await session.run(`CREATE UNLOGGED TABLE ${tableOf(name)} (${columns})`).catch((cause: RunError) => {
    throw new RunError(cause.code, cause.reason, { hint: 'Workers stage their rows in tables of that schema.', cause });
  });
  return name;
}

function partsLost(): RunError {
  return new RunError('CHANGED_MEANWHILE', 'Rows that a worker staged are missing from the database.', {
    hint: 'Run again.',
  });
}

/** The publisher's side of a load in parts. Each part is a table, which counts once its claim is in the load's log. */
export class SharedLoad implements SharedStaging {
  ticket: JsonObject;
  readonly #session: PostgresSession;
  readonly #connect: Connect;
  readonly #layout: Layout;
  readonly #staged: string;
  readonly #name: LoadName;
  readonly #parts: { staging: Staging; firstRow: number }[] = [];
  #rowCount = 0;

  private constructor(session: PostgresSession, connect: Connect, layout: Layout, staged: string, name: LoadName) {
    this.#session = session;
    this.#connect = connect;
    this.#layout = layout;
    this.#staged = staged;
    this.#name = name;
    this.ticket = this.#newTicket();
  }

  /** `session` is in the transaction that will publish, and `staged` is its staging table. */
  static async open(session: PostgresSession, connect: Connect, layout: Layout, staged: string): Promise<SharedLoad> {
    const id = newId();
    await session.run(`SELECT pg_advisory_xact_lock(${lockOf(id)})`);
    const name = await apart(connect, (other) => createLog(other, layout, id));
    return new SharedLoad(session, connect, layout, staged, name);
  }

  async *adopt(part: number): AsyncGenerator<Uint8Array> {
    const layout = this.#layout;
    const round = layout.widenings.length;
    const claim: Claim = JSON.parse(String(await this.#entry(round, part, 0)));
    for (const cell of claim.widenings) layout.widen(cell);
    const columns = stagedColumnsOf(layout);
    if (claim.widenings.length > 0) {
      for (const { staging } of this.#parts) await staging.retype(columns);
      this.ticket = this.#newTicket();
    }
    const staging = new PostgresStaging(
      this.#session.client,
      tableOf(this.#name, claim.table),
      columns,
      (error) => error,
    );
    this.#parts.push({ staging, firstRow: this.#rowCount });
    this.#rowCount += claim.rowCount;
    for (let n = 1; n <= claim.noteCount; n++) yield await this.#entry(round, part, n);
  }

  /** The table is made anew, because INSERT would put short rows in the gaps of earlier pages, out of order. */
  async gather(): Promise<number> {
    const session = this.#session;
    const { table, columns } = this.#layout;
    const selects = this.#parts.map(({ staging, firstRow }) => {
      const values = stagedColumnsOf(this.#layout).map((column) =>
        column === ROW_NUMBER ? `${column.name} + ${firstRow} AS ${column.name}` : doubleQuoted(column.name),
      );
      return `SELECT ${values.join(', ')} FROM ${staging.sql}`;
    });
    const made = table ? `TEMPORARY TABLE ${this.#staged} ON COMMIT DROP` : `TABLE ${this.#staged}`;
    await session.run(
      `SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL synchronize_seqscans = off; DROP TABLE ${this.#staged}`,
    );
    if ((await session.run(`CREATE ${made} AS ${selects.join(' UNION ALL ')}`)) !== this.#rowCount) throw partsLost();
    const required = table ? [] : columns.filter(({ field }) => field.nullable === false);
    const changes = required.map(({ name }) => `ALTER COLUMN ${doubleQuoted(name)} SET NOT NULL`);
    if (changes.length > 0) await session.run(`ALTER TABLE ${this.#staged} ${changes.join(', ')}`);
    return this.#rowCount;
  }

  /** Call it when the transaction has ended. */
  remove(): Promise<void> {
    return apart(this.#connect, (session) => removeLoad(session, this.#name));
  }

  #newTicket(): JsonObject {
    const ticket: Ticket = { ...this.#name, widenings: this.#layout.widenings, signature: signatureOf(this.#layout) };
    return JSON.parse(JSON.stringify(ticket));
  }

  async #entry(round: number, part: number, n: number): Promise<Buffer> {
    const [row] = await this.#session.lookUp(
      `SELECT encode(entry, 'hex') FROM ${tableOf(this.#name)} WHERE round = ${round} AND part = ${part} AND n = ${n}`,
    );
    if (!row) throw partsLost();
    return Buffer.from(String(row[0]), 'hex');
  }
}
