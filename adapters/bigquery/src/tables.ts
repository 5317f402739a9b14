import type { TableMetadata } from '@google-cloud/bigquery';
import { type Api, unlessNotFound } from './api.ts';
import { nameOfTable, tableIdOf } from './names.ts';

interface TableList {
  readonly tables?: readonly { readonly tableReference: { readonly tableId: string } }[];
  readonly nextPageToken?: string;
}

export async function tableNames(api: Api): Promise<string[]> {
  const names: string[] = [];
  let pageToken: string | undefined;
  do {
    const page: TableList = await api.call(`${api.datasetUrl}/tables`, { params: { pageToken, maxResults: 1000 } });
    for (const { tableReference } of page.tables ?? []) names.push(nameOfTable(tableReference.tableId));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return names;
}

export function findTable(
  api: Api,
  name: string | undefined,
  signal?: AbortSignal,
): Promise<TableMetadata | undefined> {
  return api.call<TableMetadata>(api.tableUrl(tableIdOf(name)), { signal }).catch(unlessNotFound);
}

/** None of the three parts can hold a backtick or a backslash. */
export function tableInSql(api: Api, name: string | undefined): string {
  return `\`${api.project}.${api.dataset}.${tableIdOf(name)}\``;
}
