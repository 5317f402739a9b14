import { publishSql, RunError, type SqlParameter } from '@decant/core';
import type { TableSchema } from '@google-cloud/bigquery';
import type { Api } from '../api.ts';
import { type Job, newJobReference, runJob } from '../jobs.ts';
import { parameterOf } from '../parameters.ts';
import type { Listing } from './table.ts';

type Configuration = NonNullable<Job['configuration']>['query'];

export function queryConfiguration(api: Api, sql: string, parameters: readonly SqlParameter[]): Configuration {
  return {
    query: sql,
    useLegacySql: false,
    defaultDataset: { projectId: api.project, datasetId: api.dataset },
    ...(parameters.length > 0 && { parameterMode: 'POSITIONAL', queryParameters: parameters.map(parameterOf) }),
  };
}

/** Runs a query, once a dry run, which is free, has shown that it only reads. */
export async function runQuery(
  api: Api,
  sql: string,
  parameters: readonly SqlParameter[],
  signal?: AbortSignal,
): Promise<Listing> {
  const query = queryConfiguration(api, sql, parameters);
  const jobReference = await newJobReference(api, signal);
  const { jobId, location, projectId } = jobReference;
  const data = { jobReference: { projectId, location }, configuration: { query, dryRun: true } };
  const { statistics } = await api.call<Job>(`${api.billingUrl}/jobs`, { method: 'POST', data, signal });
  const kind = statistics?.query?.statementType;
  if (kind !== 'SELECT') {
    throw new RunError('INVALID_OPTION', `A source's query must be one SELECT, but BigQuery takes this for ${kind}.`);
  }
  publishSql('BigQuery', sql);
  await runJob(api, { jobReference, configuration: { query } }, signal);
  const url = `${api.billingUrl}/queries/${jobId}`;
  const { schema } = await api.call<{ schema?: TableSchema }>(url, { params: { location, maxResults: 0 }, signal });
  return { url, location, columns: schema?.fields ?? [] };
}
