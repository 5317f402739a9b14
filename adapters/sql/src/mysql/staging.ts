import { type Column, counted, DataError } from '@decant/core';
import { slicesOf } from '../columns/cells.ts';
import { isHeldAsText } from '../columns/column.ts';
import type { Blame, SqlColumn, Staging } from '../contracts.ts';
import { asSentence, STAGING_NAME } from '../server.ts';
import { backQuoted, literalsOf } from './literals.ts';
import type { MysqlSession } from './session.ts';
import { nativeType } from './types.ts';

/** In characters. A batch is usually one statement, so that the server has work until the next is ready. */
const STATEMENT_LENGTH = 2 << 20;
const INDEX_BYTES = 3072;
const BYTES_PER_CHARACTER = 4;

export interface StagingTable {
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

  constructor(session: MysqlSession, table: StagingTable, packetBytes: number, blame: Blame) {
    this.sql = table.sql;
    this.#session = session;
    this.#table = table;
    this.#columns = table.columns;
    this.#packetBytes = packetBytes;
    this.#blame = blame;
  }

  async insert(cells: readonly Column[]): Promise<void> {
    const rows: string[] = [];
    for (const slice of slicesOf(cells)) {
      const literals = slice.map((column, index) => literalsOf(this.#columns[index], column));
      for (let row = 0; row < slice[0].length; row++) rows.push(literals.map((column) => column[row]).join(','));
    }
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
    const prefix = Math.min(255, Math.floor(INDEX_BYTES / BYTES_PER_CHARACTER / columns.length));
    const parts = columns.map(({ name, type, field }) =>
      /^\w*(text|blob)/.test(type) || (field.maxLength ?? 0) > prefix ? `${name}(${prefix})` : name,
    );
    await this.#session.run(`ALTER TABLE ${this.sql} ADD INDEX (${parts.join(', ')})`);
  }

  async #sendAll(rows: readonly string[], first: number): Promise<void> {
    const mostLength = Math.min(STATEMENT_LENGTH, this.#packetBytes / 4);
    for (let start = 0; start < rows.length; ) {
      let end = start + 1;
      for (let length = rows[start].length; end < rows.length && length + rows[end].length < mostLength; end++) {
        length += rows[end].length + '),('.length;
      }
      await this.#send(rows.slice(start, end), first + start);
      start = end;
    }
  }

  async #send(rows: readonly string[], first: number): Promise<void> {
    const { client } = this.#session;
    const statement = `INSERT INTO ${this.sql} VALUES (${rows.join('),(')})`;
    if (rows.length === 1 && Buffer.byteLength(statement) >= this.#packetBytes - 1) {
      const reason = `It needs more than the ${counted(this.#packetBytes, 'byte')} of the server's max_allowed_packet.`;
      throw this.#blame(new DataError('LIMIT_EXCEEDED', reason), first);
    }
    const shown = `INSERT INTO ${this.sql} VALUES /* ${counted(rows.length, 'row')} */`;
    const outcome = await client.send(statement, undefined, shown).catch((error: unknown) => {
      if (error instanceof DataError) return error;
      throw error;
    });
    if (outcome instanceof DataError) {
      if (rows.length === 1) throw this.#blame(this.#inOwnWords(outcome), first);
      // The statement has been undone, and halving it finds the row.
      const half = Math.ceil(rows.length / 2);
      await this.#send(rows.slice(0, half), first);
      await this.#send(rows.slice(half), first + half);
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
