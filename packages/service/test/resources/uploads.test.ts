import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { copy, fromRecords } from 'decant';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { readText, scratch } from '../../../../test/helpers.ts';
import { DOWNLOAD_FORMATS } from '../../src/resources/formats.ts';
import { startService, startSite } from './client.ts';

const ORDERS = 'Orders of May\n\nid;zip;total;paid\n9007199254740993;00420;1,50;2024-05-01\n2;10115;;2024-05-02\n';
const sha256 = (content) => createHash('sha256').update(content).digest('hex');

function zipOf(files: Record<string, string | Buffer>) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

test('archives an upload once under its hash, extracts it, and gives it in every format', async () => {
  const service = await startService();
  const resource = await service.upload('orders.csv', ORDERS);
  expect(resource).toMatchObject({
    state: 'ready',
    file: { hash: sha256(ORDERS) },
    outline: { format: 'csv', rowCount: 2 },
  });
  const { fields, preview, notices, audit, dialect } = await service.extraction(resource);
  expect(fields.map(({ type }) => type)).toEqual(['integer', 'string', 'decimal', 'date']);
  expect(preview).toEqual([
    ['9007199254740993', '00420', '1.5', '2024-05-01'],
    ['2', '10115', null, '2024-05-02'],
  ]);
  expect([dialect.delimiter, notices[0].code, audit.fields[2].nullCount]).toEqual([';', 'TITLE_SKIPPED', 1]);
  expect(await (await service.raw(`resources/${resource.id}/original`)).text()).toBe(ORDERS);

  const { rows } = await readText(ORDERS);
  for (const [format, { extension }] of Object.entries(DOWNLOAD_FORMATS)) {
    const response = await service.download(resource, `format=${format}`);
    const back = await readText(new Uint8Array(await response.arrayBuffer()), { name: `orders.${extension}` });
    expect(back.rows.map(String), format).toEqual(rows.map(String));
  }

  const twin = await service.upload('twin.csv', ORDERS);
  await service.send('DELETE', `resources/${resource.id}`);
  expect(service.archived()).toEqual([sha256(ORDERS), `${twin.id}.json`].sort());
  await service.send('DELETE', `resources/${twin.id}`);
  expect([service.archived(), (await service.get(`resources/${twin.id}`)).status]).toEqual([[], 404]);
});

test('extracts again when a guess is corrected, and downloads accordingly', async () => {
  const service = await startService();
  const failed = await service.upload('towns.csv', Buffer.from('Köln|01/02/2024\nBonn|03/04/2024\n', 'latin1'));
  expect(failed).toMatchObject({ state: 'failed', error: { code: 'BAD_ENCODING' } });
  expect((await service.download(failed, 'format=csv')).status).toBe(409);
  const first = { encoding: 'windows-1252', delimiter: '|', header: false };
  const [, { name }] = (await service.extraction(await service.correct(failed, first))).fields;
  // Only the last of several corrections counts.
  await service.send('PUT', `resources/${failed.id}/corrections`, { ...first, types: { [name]: 'date:mdy' } });
  const resource = await service.correct(failed, { ...first, types: { [name]: 'date:dmy' } });
  expect((await service.extraction(resource)).preview).toEqual([
    ['Köln', '2024-02-01'],
    ['Bonn', '2024-04-03'],
  ]);
  expect(Object.values((await (await service.download(resource, 'format=json')).json())[1])).toEqual([
    'Bonn',
    '2024-04-03',
  ]);

  const book = scratch()('book.xlsx');
  for (const sheet of ['North', 'South']) await copy(fromRecords([{ region: sheet, sold: 3 }]), `${book}#${sheet}`);
  const workbook = await service.upload('no extension', readFileSync(book));
  expect(workbook.outline).toMatchObject({ format: 'xlsx', datasets: ['North', 'South'], dataset: 'North' });
  await service.correct(workbook, { dataset: 'South' });
  expect(await (await service.download(workbook, 'format=csv')).text()).toBe('region,sold\nSouth,3\n');
  expect(await service.correct(workbook, { dataset: 'East' })).toMatchObject({
    error: { code: 'NOT_FOUND' },
    outline: { datasets: ['North', 'South'] },
  });
});

test('answers a download that fails late with an error, and no rows', async () => {
  const service = await startService();
  const good = Array.from({ length: 50_000 }, (_, id) => `${id},text\n`).join('');
  const ragged = await service.upload('ragged.csv', `id,note\n${good}1,2,3\n7,end\n`);
  expect(ragged.outline).toMatchObject({ rowCount: 50_001, badRowCount: 1 });
  const refusal = await service.get(`resources/${ragged.id}/download?format=csv`);
  expect(refusal).toMatchObject({ status: 422, error: { where: { dataset: 'ragged.csv', line: 50_002 } } });
  expect(refusal.error.message).toContain('use `range`');
  expect(JSON.stringify([refusal, await service.extraction(ragged)])).not.toMatch(/ --[a-z]/);
  expect(await (await service.download(ragged, 'badRows=skip')).text()).toBe(`id,note\n${good}7,end\n`);

  const long = await service.upload('long.csv', `id,note\n1,2,3\n${good}1,${'x'.repeat(40_000)}\n`);
  expect(await service.get(`resources/${long.id}/download?format=xlsx&badRows=skip`)).toMatchObject({
    status: 422,
    error: { code: 'BAD_VALUE', where: { line: 50_003 } },
  });
  expect((await service.extraction(long)).audit.fields[1].max).toHaveLength(1001);
});

test('reads nothing that a request or an uploaded file names', async () => {
  const path = scratch({ 'private.csv': 'word\nclassified\n', 'schema.json': '{"fields":[{"name":"classified"}]}' });
  const site = await startSite((_, response) => response.end('word\nclassified\n'));
  const env = { PRIVATE_FILE: path('private.csv') };
  const service = await startService(['--allow-address', '127.0.0.1'], { folder: path(), env });
  const answers = [];

  const plain = await service.upload('plain.csv', 'word\nhello\n');
  const options = [
    { schema: path('schema.json') },
    { query: 'select 1' },
    { format: 'sqlite' },
    { format: 'yaml-dir' },
  ];
  for (const corrections of options) {
    answers.push(await service.send('PUT', `resources/${plain.id}/corrections`, corrections));
    answers.push(await service.send('POST', 'resources', { url: site.url, corrections }));
  }
  for (const url of [
    path('private.csv'),
    `file://${path('private.csv')}`,
    'env:PRIVATE_FILE',
    `postgres://127.0.0.1:${site.port}/db`,
  ])
    answers.push(await service.send('POST', 'resources', { url }));
  expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 400));

  for (const target of [path('private.csv'), '../../private.csv', 'private.csv', `${site.url}/private.csv`]) {
    const descriptor = JSON.stringify({ resources: [{ name: 'words', path: target }] });
    const zipped = await service.upload('package.zip', await zipOf({ 'datapackage.json': descriptor }));
    expect(zipped.state).toBe('failed');
    const bare = await service.upload('datapackage.json', descriptor);
    answers.push(zipped, await service.extraction(bare), await service.correct(bare, { format: 'datapackage' }));
  }
  await copy(path('private.csv'), path('private.db'));
  const database = await service.upload('private.db', readFileSync(path('private.db')));
  expect(database.error.message).toMatch(/SQLite database, which can't be read here/);
  for (const name of [path('private.csv'), 'env:PRIVATE_FILE', '*.csv'])
    expect((await service.extraction(await service.upload(name, 'word\nhello\n'))).preview).toEqual([['hello']]);
  expect(JSON.stringify(answers)).not.toContain('classified');
  expect(site.requests).toEqual([]);

  const named = await service.upload('..\\..\\a"; b=\r\nSet-Cookie: \u202eé.csv', 'word\nhello\n');
  expect((await service.download(named, 'format=json')).headers.get('content-disposition')).toBe(
    `attachment; filename="a__ b_Set-Cookie_ _.json"; filename*=UTF-8''a%22%3B%20b%3DSet-Cookie%3A%20%C3%A9.json`,
  );
});

test('refuses what passes a limit, and keeps nothing of it', async () => {
  const service = await startService(['--max-file', '1', '--max-unpacked', '2', '--max-archive', '2']);
  const rows = (mebibytes: number, word = 'abc') => `${word}\n`.repeat(mebibytes * 2 ** 18);
  expect((await service.queueUpload('big.csv', rows(1.5))).status).toBe(413);
  expect((await service.queueUpload('unmeasured.csv', Readable.from([rows(1), rows(0.5)]))).status).toBe(413);
  expect((await service.queueUpload('empty.csv', '')).status).toBe(422);
  expect((await service.queueUpload('form.csv', new FormData())).status).toBe(415);
  expect(service.archived()).toEqual([]);

  const descriptor = JSON.stringify({ resources: [{ name: 'rows', path: 'rows.csv.gz' }] });
  const bombs = {
    'rows.csv.gz': gzipSync(rows(3)),
    'rows.xlsx': await zipOf({ 'xl/workbook.xml': rows(3) }),
    'rows.zip': await zipOf({ 'datapackage.json': descriptor, 'rows.csv.gz': gzipSync(rows(3)) }),
  };
  for (const [name, bomb] of Object.entries(bombs))
    expect((await service.upload(name, bomb)).error.message, name).toMatch(/unpacks to more than the limit of 2 MiB/);

  const first = await service.upload('first.csv', rows(1));
  expect(await service.get(`resources/${first.id}/download?format=json`)).toMatchObject({
    status: 422,
    error: { code: 'LIMIT_EXCEEDED' },
  });
  expect((await service.queueUpload('second.csv', rows(1, 'def'))).status).toBe(507);
  expect((await service.queueUpload('second.csv', Readable.from([rows(1, 'def')]))).status).toBe(507);
  await service.send('DELETE', `resources/${first.id}`);
  expect((await service.upload('second.csv', rows(1, 'def'))).state).toBe('ready');
});
