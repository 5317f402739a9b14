import {
  type Connection,
  type Location,
  noSuchDataset,
  type ReadRequest,
  type SqlRunner,
  type Table,
  type Transaction,
} from '@decant/core';
import { Api, unlessNotFound } from './api.ts';
import { tableIdOf } from './names.ts';
import { runQuery } from './read/query.ts';
import { type Listing, listedTable } from './read/table.ts';
import { runnerFor } from './runner.ts';
import { findTable, tableInSql, tableNames } from './tables.ts';
import { Load } from './write/load.ts';

/** A BigQuery dataset, whose tables and views are its datasets here. */
export class BigQueryConnection implements Connection {
  readonly identity: string;
  readonly holdsMany = true;
  readonly #api: Api;

  private constructor(api: Api) {
    this.#api = api;
    this.identity = `bigquery://${api.project}/${api.dataset}`;
  }

  static async open(location: Location): Promise<BigQueryConnection> {
    return new BigQueryConnection(await Api.open(location));
  }

  datasetNames(): Promise<string[]> {
    return tableNames(this.#api);
  }

  async has(dataset: string | undefined): Promise<boolean> {
    return (await findTable(this.#api, dataset)) !== undefined;
  }

  async read(request: ReadRequest): Promise<Table> {
    const { query, parameters = [], signal } = request;
    const bound = parameters.map((value) => ({ value }));
    const listing = await (query === undefined ? this.#listingOf(request) : runQuery(this.#api, query, bound, signal));
    return listedTable(this.#api, listing, request);
  }

  begin(): Transaction {
    return new Load(this.#api);
  }

  sql(): SqlRunner {
    return runnerFor(this.#api);
  }

  async destroy(dataset: string | undefined): Promise<void> {
    // An attempt whose answer was lost may have removed it.
    await this.#api.call(this.#api.tableUrl(tableIdOf(dataset)), { method: 'DELETE' }).catch(unlessNotFound);
  }

  /** Listing a table's rows is free. Views and external tables have none of their own, and take a query. */
  async #listingOf({ dataset, limit, since, signal }: ReadRequest): Promise<Listing> {
    const table = await findTable(this.#api, dataset, signal);
    if (!table) throw noSuchDataset(undefined, await this.datasetNames(), dataset);
    if (table.type === 'TABLE' || table.type === 'SNAPSHOT') {
      return { url: `${this.#api.tableUrl(tableIdOf(dataset))}/data`, columns: table.schema?.fields ?? [] };
    }
    const first = limit === undefined || since ? '' : ` LIMIT ${limit}`;
    return runQuery(this.#api, `SELECT * FROM ${tableInSql(this.#api, dataset)}${first}`, [], signal);
  }
}
