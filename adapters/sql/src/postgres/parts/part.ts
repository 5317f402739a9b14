import { type JsonObject, type PartTransaction, RunError, Spool, type Stage, type WriteRequest } from '@decant/core';
import type { Blame, SqlColumn, Staging } from '../../contracts.ts';
import type { LayoutOf } from '../../load/layout.ts';
import { SqlStage, type StageWriter } from '../../load/stage.ts';
import { literal, waitingColumns } from '../dialect.ts';
import { LIMIT_LOCK_WAITS, OUTPUT_SETTINGS, type PostgresSession } from '../session.ts';
import { PostgresStaging } from '../staging.ts';
import { type Claim, lockOf, newId, signatureOf, type Ticket, tableOf } from './names.ts';

/**
 * A worker's side of a load in parts. One transaction creates a table, fills it and claims the part in the log. So a
 * killed attempt leaves nothing, and of two attempts neither waits for the other's rows.
 */
export class PostgresPart implements PartTransaction {
  readonly #connect: () => Promise<PostgresSession>;
  readonly #ticket: Ticket;
  readonly #part: number;
  readonly #layoutOf: LayoutOf;
  readonly #table = newId();
  readonly #notes = new Spool();
  #noteCount = 0;
  #session: Promise<PostgresSession> | undefined;
  #stage: SqlStage | undefined;
  #hasClaimed = false;

  constructor(connect: () => Promise<PostgresSession>, ticket: JsonObject, part: number, layoutOf: LayoutOf) {
    this.#connect = connect;
    this.#ticket = ticket as unknown as Ticket;
    this.#part = part;
    this.#layoutOf = layoutOf;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    const session = await this.#opened();
    await this.#checkLoadLives(session);
    const layout = await this.#layoutOf(request);
    for (const cell of this.#ticket.widenings) layout.widen(cell);
    if (signatureOf(layout) !== this.#ticket.signature) {
      throw new RunError('CHANGED_MEANWHILE', 'Something else created, altered or dropped the table meanwhile.', {
        hint: 'Run again.',
      });
    }
    await session.run(`BEGIN ISOLATION LEVEL READ COMMITTED; ${OUTPUT_SETTINGS}; SELECT ${LIMIT_LOCK_WAITS}`);
    const stageRows = async (columns: readonly SqlColumn[], blame: Blame): Promise<Staging> => {
      const table = tableOf(this.#ticket, this.#table);
      await session.run(`CREATE UNLOGGED TABLE ${table} (${waitingColumns(columns)})`);
      return new PostgresStaging(session.client, table, columns, blame);
    };
    const writer: StageWriter = { session, stageRows, stageTable: ({ columns }, blame) => stageRows(columns, blame) };
    this.#stage = await SqlStage.open(layout, writer, (work) => work());
    return this.#stage;
  }

  note(bytes: Uint8Array): void {
    this.#notes.add(bytes);
    this.#noteCount++;
  }

  async prepare(): Promise<void> {
    if (!this.#stage) throw new RunError('INVALID_STATE', 'The part has not been staged.');
    const { layout, rowCount } = this.#stage;
    await this.#stage.catchUp();
    const widenings = layout.widenings.slice(this.#ticket.widenings.length);
    const claim: Claim = { table: this.#table, rowCount, noteCount: this.#noteCount, widenings };
    this.#hasClaimed = await this.#log(0, Buffer.from(JSON.stringify(claim)));
    const next = this.#notes.reader();
    for (let n = 1, note = next(); note && this.#hasClaimed; note = next()) await this.#log(n++, note);
  }

  async commit(): Promise<void> {
    if (this.#hasClaimed) await (await this.#opened()).run('COMMIT');
    await this.abort();
  }

  async abort(): Promise<void> {
    this.#notes.close();
    await (await this.#session)?.close();
  }

  #opened(): Promise<PostgresSession> {
    this.#session ??= this.#connect();
    return this.#session;
  }

  /** Only someone who can write to the database can have made the log. A shared lock doesn't pass for the load's own. */
  async #checkLoadLives(session: PostgresSession): Promise<void> {
    const [[lives]] = await session.lookUp(
      `SELECT to_regclass(${literal(tableOf(this.#ticket))}) IS NOT NULL
         AND NOT pg_try_advisory_xact_lock_shared(${lockOf(this.#ticket.id)})`,
    );
    if (lives === 't') return;
    throw new RunError('CONNECTION_FAILED', 'The load that this part belongs to has lost its transaction.', {
      hint: 'The server may have ended it, as idle_in_transaction_session_timeout does.',
    });
  }

  /** False if another attempt has made that entry. */
  async #log(n: number, entry: Buffer): Promise<boolean> {
    const { rowCount } = await (await this.#opened()).client.query(
      `INSERT INTO ${tableOf(this.#ticket)} VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
      [this.#ticket.widenings.length, this.#part, n, entry],
    );
    return rowCount === 1;
  }
}
