// BigQuery as its reference describes it, for the calls that the adapter makes. It has no SQL: tests give the results.
import { parseJson, stringifyJson } from '@decant/core';
import { Answer, type Call, refusal, useGoogle } from '../../../test/servers/google.ts';

export interface StoredTable {
  type?: string;
  fields: object[];
  /** As the API lists them. */
  rows: { f: { v: unknown }[] }[];
}

const LOCATION = 'EU';
const PAGE_ROWS = 7000;
const LEGACY_NAMES = { INT64: 'INTEGER', FLOAT64: 'FLOAT', BOOL: 'BOOLEAN' };

function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw refusal(400, message);
}

/** Like BigQuery, it drops digits that don't fit and says nothing. */
function decimal(text: string, whole: number, scale: number) {
  const [, before, after = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  check(before?.replace('-', '').length <= whole, `Invalid NUMERIC value: ${text}`);
  return `${before}.${after.slice(0, scale)}`.replace(/\.?0*$/, '');
}

function stored(value, column): unknown {
  if (column.mode === 'REPEATED')
    return (value ?? []).map((item) => ({ v: stored(item, { ...column, mode: 'REQUIRED' }) }));
  if (value === null || value === undefined) {
    check(column.mode !== 'REQUIRED', `Missing required field: ${column.name}`);
    return null;
  }
  const matching = (pattern: RegExp) => {
    check(typeof value === 'string' && pattern.test(value), `Could not parse ${value} as ${column.type}`);
    return value;
  };
  const converters = {
    RECORD: () => rowOf(value, column.fields),
    JSON: () => JSON.stringify(JSON.parse(stringifyJson(value))),
    INTEGER() {
      check(BigInt.asIntN(64, BigInt(value)) === BigInt(value), 'Integer out of range');
      return String(typeof value === 'string' ? value : Number(value));
    },
    NUMERIC: () => decimal(value, 29, Number(column.scale ?? 9)),
    BIGNUMERIC: () => decimal(value, 38, 38),
    FLOAT: () => String(Number(value)).replace('e', 'E'),
    BOOLEAN: () => String(value),
    DATE: () => matching(/^\d{4}-\d\d-\d\d$/),
    TIME: () => matching(/^\d\d:\d\d:\d\d(\.\d{1,6})?$/),
    DATETIME: () => matching(/^[\d-]{10}T[\d:]{8}(\.\d{1,6})?$/),
    TIMESTAMP() {
      const [seconds, fraction = ''] = matching(/^[\d-]{10}T[\d:]{8}(\.\d{1,6})?Z$/)
        .slice(0, -1)
        .split('.');
      return String(BigInt(Date.parse(`${seconds}Z`)) * 1000n + BigInt(fraction.padEnd(6, '0')));
    },
    BYTES: () => matching(/^[\w+/]*=*$/),
    STRING: () => matching(/^/),
  };
  return converters[column.type]();
}

function rowOf(record, columns) {
  for (const key of Object.keys(record))
    check(
      columns.some(({ name }) => name === key),
      `No such field: ${key}`,
    );
  return {
    f: columns.map((column) => ({
      v: stored(Object.hasOwn(record, column.name) ? record[column.name] : null, column),
    })),
  };
}

function load(tables: Map<string, StoredTable>, settings, data: string) {
  const { destinationTable, writeDisposition = 'WRITE_APPEND', createDisposition, schemaUpdateOptions } = settings;
  const fields = settings.schema.fields.map((column) => ({
    ...column,
    type: LEGACY_NAMES[column.type] ?? column.type,
  }));
  const old = tables.get(destinationTable.tableId);
  check(/^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u.test(destinationTable.tableId), 'Invalid table ID');
  check(
    fields.every(({ name }) => /^(?!_TABLE_|_FILE_|_PARTITION)[a-z_]\w{0,299}$/i.test(name)),
    'Invalid field name',
  );
  check(new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length, 'Duplicate field name');
  check(
    fields.every(({ description = '' }) => description.length <= 1024),
    'Description too long',
  );
  check(old || createDisposition !== 'CREATE_NEVER', 'Not found: Table');
  if (old?.rows.length && writeDisposition === 'WRITE_EMPTY') throw refusal(409, 'Already Exists: Table', 'duplicate');
  const kept = schemaUpdateOptions?.includes('ALLOW_FIELD_ADDITION') ? fields.slice(0, old?.fields.length) : fields;
  check(!old || JSON.stringify(kept) === JSON.stringify(old.fields), 'Provided Schema does not match Table');
  const rows = data
    .split('\n')
    .filter(Boolean)
    .map((line) => rowOf(parseJson(line), fields));
  const padded = (old?.rows ?? []).map(({ f }) => ({ f: fields.map((_, index) => f[index] ?? { v: null }) }));
  tables.set(destinationTable.tableId, {
    fields,
    rows: writeDisposition === 'WRITE_APPEND' ? [...padded, ...rows] : rows,
  });
}

function page({ fields, rows }: StoredTable, parameters: URLSearchParams) {
  const start = Number(parameters.get('pageToken') ?? 0);
  const end = Math.min(rows.length, start + Math.min(PAGE_ROWS, Number(parameters.get('maxResults') ?? PAGE_ROWS)));
  check(end === start || parameters.get('formatOptions.useInt64Timestamp') === 'true', 'Timestamps would be floats');
  return {
    schema: { fields },
    totalRows: String(rows.length),
    ...(end > start && { rows: rows.slice(start, end) }),
    ...(end < rows.length && { pageToken: String(end) }),
  };
}

export function useBigQuery(serve = useGoogle) {
  const datasets = new Map<string, Map<string, StoredTable>>();
  const jobs = new Map<string, { configuration; pollsLeft: number; errorResult?: object }>();
  const uploads: { job; data: Buffer; isComplete?: boolean }[] = [];
  /** By their SQL. */
  const results = new Map<string, StoredTable & { polls?: number }>();

  function start({ jobReference, configuration }, work = () => {}, pollsLeft = 0) {
    if (jobs.has(jobReference.jobId)) throw refusal(409, 'Already Exists: Job', 'duplicate');
    const job = { configuration, pollsLeft, errorResult: undefined };
    jobs.set(jobReference.jobId, job);
    try {
      check(jobReference.location === LOCATION, 'Dataset was not found in location US');
      work();
    } catch (error) {
      if (!(error instanceof Answer)) throw error;
      job.errorResult = error.body.error.errors[0];
    }
    return { jobReference, status: { state: 'RUNNING' } };
  }

  function receive({ headers, body, url }: Call) {
    const upload = uploads[Number(url.searchParams.get('upload_id'))];
    const [, first, last, total] = /^bytes (?:(\d+)-(\d+)|\*)\/(\d+|\*)$/.exec(headers['content-range'] ?? '') ?? [];
    if (upload.isComplete) return {};
    check(
      total && (first ? Number(first) === upload.data.length && last - first + 1 === body.length : !body.length),
      'Bad range',
    );
    check(total !== '*' || body.length % 262_144 === 0, 'A piece must be a multiple of 256 KiB');
    // A server may keep less than it was sent.
    upload.data = Buffer.concat([upload.data, body.subarray(0, 3 * 262_144)]);
    const { length } = upload.data;
    if (length !== Number(total)) return new Answer(308, '', length ? { range: `bytes=0-${length - 1}` } : {});
    upload.isComplete = true;
    const settings = upload.job.configuration.load;
    return start(upload.job, () =>
      load(datasets.get(settings.destinationTable.datasetId), settings, String(upload.data)),
    );
  }

  function query(job) {
    const { query: sql, useLegacySql = true } = job.configuration.query;
    check(!useLegacySql && results.has(sql), `Syntax error in ${sql}`);
    if (job.configuration.dryRun) return { statistics: { query: { statementType: sql.split(' ')[0] } } };
    return start(job, undefined, results.get(sql)?.polls ?? 1);
  }

  const google = serve('BIGQUERY_EMULATOR_HOST', (call: Call) => {
    const { url, method, body } = call;
    if (url.pathname.startsWith('/upload/')) {
      if (method === 'PUT') return receive(call);
      const id = uploads.push({ job: JSON.parse(String(body)), data: Buffer.alloc(0) }) - 1;
      return new Answer(200, '', { location: `${url.href}&upload_id=${id}` });
    }
    const [kind, id, part, tableId, data] = url.pathname.split('/').slice(3).map(decodeURIComponent);
    if (kind !== 'datasets') {
      if (!id) return query(JSON.parse(String(body)));
      const job = url.searchParams.get('location') === LOCATION && jobs.get(id);
      if (!job) throw refusal(404, 'Not found: Job', 'notFound');
      if (kind === 'queries') return page(results.get(job.configuration.query.query), url.searchParams);
      return { status: job.pollsLeft-- > 0 ? { state: 'RUNNING' } : { state: 'DONE', errorResult: job.errorResult } };
    }
    const tables = datasets.get(id);
    if (!tables) throw refusal(404, `Not found: Dataset shop:${id}`, 'notFound');
    if (!part) return { location: LOCATION };
    if (!tableId) {
      const at = Number(url.searchParams.get('pageToken') ?? 0);
      const listed = [...tables.keys()].slice(at, at + 1).map((tableId) => ({ tableReference: { tableId } }));
      return {
        ...(listed.length > 0 && { tables: listed }),
        ...(at + 1 < tables.size && { nextPageToken: String(at + 1) }),
      };
    }
    const table = tables.get(tableId);
    if (!table) throw refusal(404, 'Not found: Table', 'notFound');
    if (method === 'DELETE') return tables.delete(tableId) && new Answer(204);
    check(!data || !table.type, 'Cannot list a table of type VIEW.');
    return data ? page(table, url.searchParams) : { type: table.type ?? 'TABLE', schema: { fields: table.fields } };
  });

  const createDataset = (initial: Record<string, StoredTable> = {}) => {
    const [id, tables] = [`d${datasets.size}`, new Map(Object.entries(initial))];
    datasets.set(id, tables);
    jobs.clear();
    return { id, url: `bigquery://shop/${id}`, tables };
  };
  return { google, createDataset, jobs, results };
}
