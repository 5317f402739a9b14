// Serves a file, Google Sheets or BigQuery on loopback, from a process of its own: a contest blocks the one that runs it.
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { useBigQuery } from '../adapters/bigquery/test/bigquery-server.ts';
import { useSheets } from '../adapters/gsheets/test/sheets-server.ts';
import { googleServer } from '../test/servers/google.ts';

export interface StandIn {
  url: string;
  environment: Record<string, string>;
}

async function started(google: ReturnType<typeof googleServer>, url: string): Promise<StandIn> {
  // The log of calls would hold every body.
  google.fault = () => void google.calls.pop();
  process.on('exit', google.stop);
  await google.start();
  return { url, environment: google.environment() };
}

const STAND_INS = {
  async file(path: string): Promise<StandIn> {
    const server = createServer((_, response) => {
      response.writeHead(200, { 'content-length': statSync(path).size, etag: '"1"' });
      pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), response, () => {});
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/data.csv`, environment: {} };
  },
  sheets() {
    const { google, createSpreadsheet } = useSheets(googleServer);
    return started(google, createSpreadsheet().url);
  },
  bigquery() {
    const { google, createDataset } = useBigQuery(googleServer);
    return started(google, createDataset().url);
  },
};
export type StandInName = keyof typeof STAND_INS;

const [name, path] = process.argv.slice(2);
process.on('disconnect', () => process.exit());
process.send?.(await STAND_INS[name as StandInName](path));
