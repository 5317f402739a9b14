import { grouped, namesOf, type RawBatch, type ReadRequest, RunError, rawBatchOf, type Table } from '@decant/core';
import type { Api } from '../api.ts';
import { type Column, fieldOf } from '../columns.ts';
import { decoderFor, type WireRow } from './decode.ts';

/** The server also ends a page at about 10 MB. */
const PAGE_ROWS = 10_000;

interface Page {
  readonly rows?: readonly WireRow[];
  readonly pageToken?: string;
  readonly totalRows?: string;
}

/** Where the rows of a table, or of a query that has ended, are listed. */
export interface Listing {
  readonly url: string;
  readonly location?: string;
  readonly columns: readonly Column[];
}

/** Pages that follow from one token are of one moment, however the table changes. */
export function listedTable(api: Api, { url, location, columns }: Listing, request: ReadRequest): Table {
  const fields = columns.map(fieldOf);
  const decoders = columns.map((column) => decoderFor(column));
  const { limit, signal } = request;
  // Rows before `since` are dropped later, and don't count towards the limit.
  const maxResults = Math.min(PAGE_ROWS, (request.since === undefined && limit) || PAGE_ROWS);
  let fractionRead: number | undefined;

  async function* batches(): AsyncGenerator<RawBatch> {
    let pageToken: string | undefined;
    let total: number | undefined;
    let count = 0;
    do {
      const params = { location, maxResults, pageToken, prettyPrint: false, 'formatOptions.useInt64Timestamp': true };
      const page: Page = await api.call(url, { params, signal });
      const rows = (page.rows ?? []).map(({ f }) => {
        if (f.length === decoders.length) return decoders.map((decode, index) => decode(f[index].v));
        throw new RunError('CHANGED_MEANWHILE', 'The columns changed while the table was being read.', {
          hint: 'Run again.',
        });
      });
      total ??= Number(page.totalRows ?? 0);
      fractionRead = Math.min(1, (count + rows.length) / (total || 1));
      yield rawBatchOf(namesOf(fields), rows, count + 1);
      count += rows.length;
      pageToken = page.pageToken;
    } while (pageToken);
    if (count < total) throw new RunError('STORE_FAILED', `BigQuery sent ${grouped(count)} of ${grouped(total)} rows.`);
  }

  // Having a `close` makes the core open the table anew for a later reading, when it may have other columns.
  return { fields, batches, isOneShot: true, fractionRead: () => fractionRead, close: async () => {} };
}
