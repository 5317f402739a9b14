import { type Column, counted, DataError } from '@decant/core';
import type { ResultSetHeader } from 'mysql2';
import { isHeldAsText } from '../columns/column.ts';
import type { Blame, SqlColumn, Staging } from '../contracts.ts';
import { asSentence, STAGING_NAME } from '../server.ts';
import { backQuoted } from './literals.ts';
import { EncodedRows } from './row-encoder.ts';
import type { MysqlSession } from './session.ts';
import { BYTES_PER_CHARACTER, MOST_KEY_BYTES, nativeType } from './types.ts';

/** A batch is usually one request, so that the server has work until the next is ready. */
const REQUEST_BYTES = 4 << 20;
/** The server takes twice as long for each row of a statement that is much larger. */
const STATEMENT_BYTES = 16 << 10;
/** Each commit waits for the disk, and an abort for all since the last to be undone. */
const REQUESTS_PER_COMMIT = 16;

function orRefusal<T>(sending: Promise<T>): Promise<T | DataError> {
  return sending.catch((error: unknown) => {
    if (error instanceof DataError) return error;
    throw error;
  });
}

interface StagingTable {
  readonly sql: string;
  readonly columns: readonly SqlColumn[];
  /** What follows MODIFY COLUMN. */
  definitionOf(column: SqlColumn): string;
}

/** The expression that turns the text that MODIFY made of a column's values into their plain form. */
function plainForm(from: SqlColumn): string | undefined {
  const name = backQuoted(from.name);
  const trimmed = `IF(LOCATE('.', ${name}), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM ${name})), ${name})`;
  switch (nativeType(from.type).type) {
    case 'decimal':
    case 'time':
      return trimmed;
    case 'datetime':
      return `CONCAT(REPLACE(${trimmed}, ' ', 'T'), '${from.field.type === 'timestamp' ? 'Z' : ''}')`;
    default:
      return undefined;
  }
}

/** A table that is filled by INSERTs of many rows. LOAD DATA is often switched off, and turns errors into warnings. */
export class MysqlStaging implements Staging {
  readonly sql: string;
  readonly #session: MysqlSession;
  readonly #table: StagingTable;
  readonly #packetBytes: number;
  readonly #blame: Blame;
  #columns: readonly SqlColumn[];
  #rowCount = 0;
  #requestCount = 0;

  constructor(session: MysqlSession, table: StagingTable, packetBytes: number, blame: Blame) {
    this.sql = table.sql;
    this.#session = session;
    this.#table = table;
    this.#columns = table.columns;
    this.#packetBytes = packetBytes;
    this.#blame = blame;
  }

  async insert(cells: readonly Column[]): Promise<void> {
    const rows = new EncodedRows(this.#columns, cells);
    const { client } = this.#session;
    await client.settle();
    // The server works on these while the next rows are made.
    const sending = this.#sendAll(rows, this.#rowCount);
    sending.catch(() => {});
    client.unfinished = () => sending;
    this.#rowCount += rows.length;
  }

  async retype(columns: readonly SqlColumn[]): Promise<void> {
    for (const [index, to] of columns.entries()) {
      const from = this.#columns[index];
      if (from.type === to.type && from.field.type === to.field.type) continue;
      await this.#session.run(`ALTER TABLE ${this.sql} MODIFY COLUMN ${this.#table.definitionOf(to)}`);
      const plain = isHeldAsText(this.#session.dialect, to) && plainForm(from);
      if (plain) await this.#session.run(`UPDATE ${this.sql} SET ${backQuoted(to.name)} = ${plain}`);
    }
    this.#columns = columns;
  }

  async index(columns: readonly SqlColumn[]): Promise<void> {
    if (columns.length === 0) return;
    const prefix = Math.min(255, Math.floor(MOST_KEY_BYTES / BYTES_PER_CHARACTER / columns.length));
    const parts = columns.map(({ name, type, field }) =>
      /^\w*(text|blob)/.test(type) || (field.maxLength ?? 0) > prefix ? `${name}(${prefix})` : name,
    );
    await this.#session.run(`ALTER TABLE ${this.sql} ADD INDEX (${parts.join(', ')})`);
  }

  /** `staged` is how many rows came before these. */
  async #sendAll(rows: EncodedRows, staged: number): Promise<void> {
    for (const [start, end] of rows.pieces(0, rows.length, Math.min(REQUEST_BYTES, this.#packetBytes / 2))) {
      if (end - start === 1 || !(await this.#sendTogether(rows, start, end)))
        await this.#send(rows, start, end, staged);
    }
  }

  #insertOf(values: string): string {
    return `INSERT INTO ${this.sql} VALUES ${values}`;
  }

  /** What is published in place of the rows. */
  #summaryOf(rowCount: number): string {
    return this.#insertOf(`/* ${counted(rowCount, 'row')} */`);
  }

  /** Sends many small statements in one request. After any error or warning it undoes them all, and gives false. */
  async #sendTogether(rows: EncodedRows, start: number, end: number): Promise<boolean> {
    const { client } = this.#session;
    const inserts = Array.from(rows.pieces(start, end, STATEMENT_BYTES), (piece) =>
      this.#insertOf(rows.text(...piece)),
    );
    const commit = ++this.#requestCount % REQUESTS_PER_COMMIT === 0 ? ['COMMIT'] : [];
    const request = [...commit, 'SAVEPOINT decant_rows', ...inserts].join(';');
    const results = await orRefusal(client.send<ResultSetHeader[]>(request, undefined, this.#summaryOf(end - start)));
    const isClean = !(results instanceof DataError) && results.every(({ warningStatus }) => warningStatus === 0);
    if (!isClean) await client.send('ROLLBACK TO SAVEPOINT decant_rows');
    return isClean;
  }

  /** Sends one statement, and names the row of any error or warning. */
  async #send(rows: EncodedRows, start: number, end: number, staged: number): Promise<void> {
    const { client } = this.#session;
    const statement = this.#insertOf(rows.text(start, end));
    const first = staged + start;
    if (end - start === 1 && Buffer.byteLength(statement) >= this.#packetBytes - 1) {
      const reason = `It needs more than the ${counted(this.#packetBytes, 'byte')} of the server's max_allowed_packet.`;
      throw this.#blame(new DataError('LIMIT_EXCEEDED', reason), first);
    }
    const outcome = await orRefusal(client.send(statement, undefined, this.#summaryOf(end - start)));
    if (outcome instanceof DataError) {
      if (end - start === 1) throw this.#blame(this.#inOwnWords(outcome), first);
      // The statement has been undone, and halving it finds the row.
      const middle = Math.ceil((start + end) / 2);
      await this.#send(rows, start, middle, staged);
      await this.#send(rows, middle, end, staged);
    } else if (outcome.warningStatus > 0) {
      // Even in strict mode, some changes to a value are only noted.
      const [[, , message]] = await client.send<string[][]>('SHOW WARNINGS LIMIT 1');
      const [, reason, row = '1'] = /^(.*?)(?: at row (\d+))?$/s.exec(message) ?? [];
      throw this.#blame(this.#inOwnWords(new DataError('BAD_VALUE', asSentence(reason))), first + Number(row) - 1);
    }
  }

  /** Names the field in place of the staging table and its column. */
  #inOwnWords({ code, reason, cause }: DataError): DataError {
    const [mention = '', name] = / for column (?:`[^`]*`\.)*['`]([^`]*)['`]\.$/.exec(reason) ?? [];
    const field = this.#columns.find((column) => column.name === name)?.field.name;
    const plain = (field === undefined ? reason : reason.replace(mention, '.')).replace(
      new RegExp(`${STAGING_NAME.source}\\.`),
      '',
    );
    return new DataError(code, plain, { field, cause });
  }
}
