import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { conformanceTests } from '@decant/testkit';
import { copy, fromRecords, openStore, preview, target } from 'decant';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { collect, readAll } from '../../../test/helpers.ts';
import { type S3Server, startS3 } from '../../../test/servers/s3.ts';
import { lacks } from '../../../test/servers/server.ts';
import { importPeer } from '../src/remote/index.ts';
import { openBucket } from '../src/remote/s3/bucket.ts';
import { objectPlace } from '../src/remote/s3/object-place.ts';

const fields = [{ name: 'id', type: 'integer' }] as const;

test('a missing client gives its install command', async () => {
  const missing = Object.assign(new Error("Cannot find package 'some-client' imported from x"), {
    code: 'ERR_MODULE_NOT_FOUND',
  });
  await expect(importPeer('some-client', () => Promise.reject(missing))).rejects.toThrow('npm install some-client');
});

describe.skipIf(lacks('weed'))('S3', () => {
  let s3: S3Server;
  let stores = 0;
  const url = (key: string) => `s3://${s3.bucket}/${key}`;
  const put = (Key: string, Body: string, rest = {}) => s3.client.putObject({ Bucket: s3.bucket, Key, Body, ...rest });
  const bytesOf = async (Key: string) =>
    Buffer.from((await (await s3.client.getObject({ Bucket: s3.bucket, Key })).Body?.transformToByteArray()) ?? []);

  beforeAll(async () => {
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    s3 = await startS3();
  }, 90_000);
  beforeEach(() => {
    for (const [name, value] of Object.entries(s3.environment)) vi.stubEnv(name, value);
    vi.stubEnv('DECANT_RETRY_PAUSE', '0.001');
  });
  afterAll(() => s3?.stop());

  /** Puts a relay before the server. `cutAfter` says how much of an answer gets through before the line breaks. */
  async function relay(cutAfter: (request: IncomingMessage) => number | undefined) {
    const server = createServer((incoming, response) => {
      const { method, url: path, headers } = incoming;
      const limit = cutAfter(incoming);
      const onward = request({ host: '127.0.0.1', port: s3.port, method, path, headers }, async (answer) => {
        response.writeHead(answer.statusCode ?? 500, answer.headers);
        if (limit === undefined) return answer.pipe(response);
        const body = Buffer.concat(await answer.toArray());
        return limit === 0 ? response.destroy() : response.write(body.subarray(0, limit), () => response.destroy());
      });
      incoming.pipe(onward.on('error', () => response.destroy()));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    vi.stubEnv('AWS_ENDPOINT_URL_S3', `http://127.0.0.1:${server.address().port}`);
  }

  const createStore = () => openStore(url(`store${++stores}/`));
  for (const { name, run } of conformanceTests({ createStore, supports: ['append'] })) test(name, run);

  test('writes, appends to and reads a compressed file with an odd key', async () => {
    const key = 'a b/50%+ü.ndjson.gz';
    await copy(fromRecords([{ id: 1 }]), url(key));
    await copy(fromRecords([{ id: 2 }]), url(key), { mode: 'append' });
    expect(String(gunzipSync(await bytesOf(key)))).toBe('{"id":1}\n{"id":2}\n');
    expect((await readAll(url(key))).rows).toEqual([[1], [2]]);
  });

  test.each([
    ['STANDARD_IA', 'STANDARD_IA'],
    ['GLACIER', 'STANDARD'],
  ])('replaces a file in the class %s with one in %s', async (old, expected) => {
    const Key = `${old}.csv`;
    await put(Key, 'id\n1\n', { StorageClass: old });
    const classes: unknown[] = [];
    await relay(
      ({ url, headers }) =>
        void (url?.includes('uploads') && classes.push(headers['x-amz-storage-class'] ?? 'STANDARD')),
    );
    await copy(fromRecords([{ id: 2 }]), url(Key), { mode: 'replace' });
    expect(classes).toEqual([expected]);
  });

  test('sends a large file in parts, and previews it from its start', async () => {
    const text = 'x'.repeat(1000);
    const records = Array.from({ length: 35_000 }, (_, id) => ({ id, text }));
    await copy(fromRecords(records), url('large.csv'));
    const expected = `id,text\n${records.map(({ id }) => `${id},${text}\n`).join('')}`;
    expect((await bytesOf('large.csv')).equals(Buffer.from(expected))).toBe(true);
    expect((await s3.client.headObject({ Bucket: s3.bucket, Key: 'large.csv' })).ETag).toMatch(/-3"$/);
    expect((await preview(url('large.csv'), { rows: 1 })).rows).toEqual([[0, text]]);
  });

  test('an abort leaves no parts behind', async () => {
    const output = target(url('aborted.csv'), { fields });
    const uploads = async () => (await s3.client.listMultipartUploads({ Bucket: s3.bucket })).Uploads ?? [];
    await output.append([1]);
    await output.prepare();
    expect(await uploads()).toHaveLength(1);
    await output.abort();
    expect(await uploads()).toEqual([]);
  });

  test.each([
    ['create', 'ALREADY_EXISTS'],
    ['append', 'CHANGED_MEANWHILE'],
  ] as const)('%s gives way to a write that lands just before its commit', async (mode, code) => {
    const key = `race-${mode}.csv`;
    if (mode === 'append') await put(key, 'id\n1\n');
    const output = target(url(key), { fields, mode });
    await output.append([2]);
    await output.prepare();
    await put(key, 'id\n7\n');
    await expect(output.commit()).rejects.toMatchObject({ code });
    expect(String(await bytesOf(key))).toBe('id\n7\n');
  });

  test('a replaced file keeps its metadata', async () => {
    await put('kept.csv', 'id\n1\n', { Metadata: { owner: 'sales' }, CacheControl: 'no-store' });
    await copy(fromRecords([{ id: 2 }]), url('kept.csv'), { mode: 'replace' });
    expect(await s3.client.headObject({ Bucket: s3.bucket, Key: 'kept.csv' })).toMatchObject({
      Metadata: { owner: 'sales' },
      CacheControl: 'no-store',
      ContentType: 'text/csv',
    });
  });

  test('a commit whose answers are lost succeeds, once', async () => {
    await put('lost.csv', 'id\n1\n');
    await relay(({ method, url }) => (method === 'POST' && url?.includes('uploadId') ? 0 : undefined));
    await copy(fromRecords([{ id: 2 }]), url('lost.csv'), { mode: 'append' });
    expect(String(await bytesOf('lost.csv'))).toBe('id\n1\n2\n');
  });

  test('a broken download goes on where it was', async () => {
    const ids = Array.from({ length: 5000 }, (_, id) => id);
    await put('broken.csv', `id\n${ids.join('\n')}\n`);
    const ranges: unknown[] = [];
    await relay(({ method, headers }) => (method === 'GET' && ranges.push(headers.range) === 1 ? 9000 : undefined));
    expect((await readAll(url('broken.csv'))).rows.flat()).toEqual(ids);
    expect(ranges).toEqual([undefined, 'bytes=9000-']);
  });

  test('a file that is replaced before it has all been read is an error', async () => {
    await put('swapped.csv', 'id\n1\n');
    const input = await objectPlace(await openBucket(s3.bucket), 'swapped.csv').input();
    await put('swapped.csv', 'id\n2\n');
    await expect(collect(input.chunks())).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
  });

  test('names what is missing or refused, and no secret', async () => {
    await expect(readAll(url('none.csv'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(openStore('s3://no-such-bucket/').datasetNames()).rejects.toThrow('no bucket "no-such-bucket"');
    await expect(readAll('s3://key:hunter2@tables/a.csv')).rejects.toThrow(/^s3:\/\/key:\*\*\*@.*never from the URL/);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong');
    await expect(readAll(url('none.csv'))).rejects.toThrow('S3 denied access (403)');
    vi.stubEnv('AWS_ACCESS_KEY_ID', '');
    await expect(readAll(url('none.csv'))).rejects.toThrow('no usable AWS credentials');
  });
});
