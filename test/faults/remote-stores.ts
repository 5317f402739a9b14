// Each function is called inside a suite, and has the server run while that does.
import { MongoClient } from 'mongodb';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, beforeEach, vi } from 'vitest';
import { useBigQuery } from '../../adapters/bigquery/test/bigquery-server.ts';
import { useSheets } from '../../adapters/gsheets/test/sheets-server.ts';
import type { useGoogle } from '../servers/google.ts';
import { startMongo } from '../servers/mongo.ts';
import { startMysql } from '../servers/mysql.ts';
import { startPostgres } from '../servers/postgres.ts';
import { type S3Server, startS3 } from '../servers/s3.ts';
import type { TestServer } from '../servers/server.ts';
import { type Line, startProxy } from './proxy.ts';
import { DATABASE_MODES, FILE_MODES, type Store } from './stores.ts';

const START_MS = 120_000;
const FINISHED = /^[tu]\d+$/;

/** `listAll` names what the database holds, without going through Decant or the proxy. */
function useDatabase(
  name: string,
  start: () => Promise<TestServer>,
  listAll: (url: string) => Promise<string[]>,
  query = '',
): Store {
  let server: TestServer;
  let proxy: Awaited<ReturnType<typeof startProxy>>;
  let url: string;
  let count = 0;
  beforeAll(async () => {
    server = await start();
    url = await server.createDatabase();
    proxy = await startProxy(Number(new URL(url).port));
  }, START_MS);
  afterEach(() => proxy.line.mend());
  afterAll(() => {
    proxy?.stop();
    return server?.stop();
  });
  return {
    name,
    modes: DATABASE_MODES,
    get line() {
      return proxy.line;
    },
    newPlace() {
      const relayed = url.replace(/:\d+\//, `:${proxy.port}/`) + query;
      return {
        location: `${relayed}#t${++count}`,
        neighbour: `${relayed}#u${count}`,
        leftovers: async () => (await listAll(url)).filter((each) => !FINISHED.test(each)),
      };
    },
  };
}

export function usePostgres() {
  return useDatabase('PostgreSQL', startPostgres, async (url) => {
    const client = new pg.Client(url);
    await client.connect();
    const tables = client.query("SELECT tablename FROM pg_tables WHERE schemaname !~ '^(pg_catalog|information)'");
    return (await tables.finally(() => client.end())).rows.map(({ tablename }) => tablename);
  });
}

export function useMysql() {
  return useDatabase('MySQL', startMysql, async (uri) => {
    const connection = await mysql.createConnection({ uri, rowsAsArray: true, allowPublicKeyRetrieval: true });
    const [rows] = await connection.query('SHOW TABLES').finally(() => connection.end());
    return rows.flat();
  });
}

export function useMongo(replicaSet: boolean): Store {
  const listAll = async (url: string) => {
    const client = new MongoClient(url);
    try {
      const names = (await client.db().listCollections({}, { nameOnly: true }).toArray()).map(({ name }) => name);
      const runs = await client.db().collection('_decant.runs').distinct('_id');
      return [...names.filter((name) => !/^_decant\.(runs|fields)$/.test(name)), ...runs];
    } finally {
      await client.close();
    }
  };
  // Otherwise the client would learn the server's own port, and go around the proxy.
  const query = '?directConnection=true&minHeartbeatFrequencyMS=10&serverSelectionTimeoutMS=1500';
  const store = useDatabase(replicaSet ? 'a replica set' : 'MongoDB', () => startMongo({ replicaSet }), listAll, query);
  return Object.assign(store, { journals: !replicaSet });
}

export function useS3(): Store {
  let s3: S3Server;
  let proxy: Awaited<ReturnType<typeof startProxy>>;
  let count = 0;
  beforeAll(async () => {
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    s3 = await startS3();
    proxy = await startProxy(s3.port);
  }, START_MS);
  beforeEach(() => {
    const relayed = { AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${proxy.port}`, DECANT_RETRY_PAUSE: '0.001' };
    for (const [name, value] of Object.entries({ ...s3.environment, ...relayed })) vi.stubEnv(name, value);
  });
  afterEach(() => proxy.line.mend());
  afterAll(() => {
    proxy?.stop();
    return s3?.stop();
  });
  return {
    name: 'S3',
    modes: FILE_MODES,
    keepsLeftovers: true,
    get line() {
      // Clients keep their idle connections.
      const settled = () => {
        proxy.line.break({ when: 'now', isPolite: true });
        return proxy.line.settled();
      };
      return { ...proxy.line, settled };
    },
    newPlace() {
      const key = `t${++count}.csv`;
      const leftovers = async () => {
        const { Uploads = [] } = await s3.client.listMultipartUploads({ Bucket: s3.bucket });
        return Uploads.filter(({ Key }) => Key === key).map(({ UploadId }) => UploadId);
      };
      return { location: `s3://${s3.bucket}/${key}`, leftovers };
    },
  };
}

/** A stand-in breaks its own line, and carries out the calls whose answers it loses. */
function lineOf(google: ReturnType<typeof useGoogle>): Line {
  const mend = () => {
    google.fault = () => undefined;
  };
  return {
    break({ lasts }) {
      google.fault = () => {
        if (!lasts) mend();
        return 'lost';
      };
    },
    mend,
    settled: () => google.settled(),
  };
}

export function useSheetsStore(): Store {
  const { google, createSpreadsheet } = useSheets();
  const newPlace = () => {
    const { url, sheets } = createSpreadsheet();
    const leftovers = async () => sheets.filter(({ hidden }) => hidden).map(({ title }) => title);
    return { location: `${url}#t`, neighbour: `${url}#u`, leftovers };
  };
  return {
    name: 'Google Sheets',
    modes: FILE_MODES,
    keepsLeftovers: true,
    lacksLocks: true,
    line: lineOf(google),
    newPlace,
  };
}

export function useBigQueryStore(): Store {
  const { google, createDataset } = useBigQuery();
  const newPlace = () => {
    const { url, tables } = createDataset();
    const leftovers = async () => [...tables.keys()].filter((name) => !/^[tu]$/.test(name));
    return { location: `${url}#t`, neighbour: `${url}#u`, leftovers };
  };
  return { name: 'BigQuery', modes: FILE_MODES, line: lineOf(google), newPlace };
}
