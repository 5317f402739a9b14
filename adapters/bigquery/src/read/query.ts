import { Decimal, publishSql, RunError, stringifyJson, textOf, type Value, withoutExponent } from '@decant/core';
import type { QueryParameter, TableSchema } from '@google-cloud/bigquery';
import type { Api } from '../api.ts';
import { type Job, newJobReference, runJob } from '../jobs.ts';
import type { Listing } from './table.ts';

function parameterOf(value: Value): QueryParameter {
  const typed = (type: string, text: string | undefined): QueryParameter => ({
    parameterType: { type },
    parameterValue: { value: text },
  });
  if (value === null) return typed('STRING', undefined);
  if (typeof value === 'string') return typed('STRING', value);
  if (typeof value === 'boolean') return typed('BOOL', textOf(value));
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return typed('INT64', String(value));
  if (typeof value === 'number') return typed('FLOAT64', textOf(value));
  if (value instanceof Decimal) return typed('BIGNUMERIC', withoutExponent(value.digits));
  return value instanceof Uint8Array ? typed('BYTES', textOf(value)) : typed('JSON', stringifyJson(value));
}

/** Runs a query, once a dry run, which is free, has shown that it only reads. */
export async function runQuery(
  api: Api,
  sql: string,
  { parameters = [], signal }: { parameters?: readonly Value[]; signal?: AbortSignal } = {},
): Promise<Listing> {
  const query = {
    query: sql,
    useLegacySql: false,
    defaultDataset: { projectId: api.project, datasetId: api.dataset },
    ...(parameters.length > 0 && { parameterMode: 'POSITIONAL', queryParameters: parameters.map(parameterOf) }),
  };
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
