import { randomUUID } from 'node:crypto';
import { type Connection, type ReadRequest, RunError, type Table, type Transaction } from '@decant/core';
import type { Knex } from 'knex';
import { cascades, checkName, fieldsOf, tableNames } from './plain-catalog.ts';
import { plainQuery, plainTable } from './plain-reader.ts';
import { PlainTransaction } from './plain-transaction.ts';

const identities = new WeakMap<Knex, string>();

/** A database that Decant has no dialect for, through knex's query builder. */
export class PlainConnection implements Connection {
  readonly holdsMany = true;
  readonly sharesCommit = true;
  readonly identity: string;
  readonly #knex: Knex;

  constructor(knex: Knex) {
    this.#knex = knex;
    this.identity = identities.get(knex) ?? `knex:${randomUUID()}`;
    identities.set(knex, this.identity);
  }

  datasetNames(): Promise<string[]> {
    return tableNames(this.#knex);
  }

  async has(dataset = ''): Promise<boolean> {
    checkName(dataset);
    return (await fieldsOf(this.#knex, dataset)).length > 0;
  }

  async read(request: ReadRequest): Promise<Table> {
    return request.query === undefined
      ? plainTable(this.#knex, request)
      : plainQuery(this.#knex, request.query, request);
  }

  begin(): Transaction {
    return new PlainTransaction(this.#knex);
  }

  async destroy(dataset = ''): Promise<void> {
    if (await cascades(this.#knex, dataset))
      throw new RunError('STORE_FAILED', 'Another table refers to it, so it stays.');
    await this.#knex.schema.dropTable(dataset);
  }
}
