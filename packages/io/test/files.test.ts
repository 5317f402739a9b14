import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { audit, copy, fromBytes, fromRecords, preview, toStream } from 'decant';
import { expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

test('replacing keeps a symlink and the permissions', async () => {
  const path = scratch({ 'new.csv': 'n\n2\n', 'real.csv': 'n\n1\n' });
  chmodSync(path('real.csv'), 0o640);
  symlinkSync('real.csv', path('link.csv'));
  await copy(path('new.csv'), path('link.csv'), { mode: 'replace' });
  expect(lstatSync(path('link.csv')).isSymbolicLink()).toBe(true);
  expect([readFileSync(path('real.csv'), 'utf8'), statSync(path('real.csv')).mode & 0o777]).toEqual(['n\n2\n', 0o640]);
});

test('gzip is read by content, written by name, and appended to', async () => {
  const path = scratch({ 'a.dat': gzipSync('{"n":1}\n{"n":2}\n') });
  await copy(path('a.dat'), path('b.csv.gz'));
  await copy(path('a.dat'), path('b.csv.gz'), { mode: 'append' });
  expect(gunzipSync(readFileSync(path('b.csv.gz'))).toString()).toBe('n\n1\n2\n1\n2\n');
});

test('gzip that is cut short is an error', async () => {
  const path = scratch({ 'a.csv.gz': gzipSync(`n\n${'12345\n'.repeat(9999)}`).subarray(0, -12) });
  await expect(readAll(path('a.csv.gz'))).rejects.toThrow(/gzip/);
});

test('a glob unites fields by name, whatever the dialects, and an error names its file', async () => {
  const path = scratch({ '1.csv': 'id,a\n1,x\n', '2.csv': 'b;id\ny;2,5\n' });
  expect(await readAll(path('*.csv'))).toMatchObject({
    names: ['id', 'a', 'b'],
    rows: [
      [1, 'x', null],
      [2.5, null, 'y'],
    ],
  });
  writeFileSync(path('3.csv'), 'id,a\n3,x\n4,"y\n');
  await expect(readAll(path('*.csv'))).rejects.toMatchObject({ where: { dataset: path('3.csv'), line: 3 } });
  await expect(readAll(path('*.json'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.each(['a#1.csv', 'a[1].csv', 'a*.csv'])('the file %s is read as it is named', async (name) => {
  expect((await readAll(scratch({ [name]: 'n\n1\n', 'a1.csv': 'n\n2\n' })(name))).rows).toEqual([[1]]);
});

test.each([
  ['a Buffer', () => Buffer.from('n\n1\n2\n')],
  ['a Blob', () => new Blob(['n\n1\n2\n'])],
  ['a Node stream', () => Readable.from(['n\n1', '\n2\n'])],
  ['a web stream', () => new Blob(['n\n1\n2\n']).stream()],
])('an upload as %s can be previewed, audited and then downloaded', async (_, bytes) => {
  const upload = fromBytes(bytes());
  expect((await preview(upload, { rows: 1 })).rows).toEqual([[1]]);
  expect((await audit(upload)).fields[0].sum).toBe(3);
  const download = new PassThrough();
  await copy(upload, toStream(download, { format: 'ndjson' }));
  expect(await text(download)).toBe('{"n":1}\n{"n":2}\n');
  await upload.close();
});

test('of appends that race, every one that succeeds keeps its row', async () => {
  const path = scratch({ 'a.ndjson': '{"n":0}\n' });
  const landed = [0];
  for (let first = 1; first < 60; first += 3) {
    const append = (n) =>
      copy(fromRecords([{ n }]), path('a.ndjson'), { mode: 'append' }).then(
        () => landed.push(n),
        (error) => expect(error.code).toBe('CHANGED_MEANWHILE'),
      );
    await Promise.all([first, first + 1, first + 2].map(append));
  }
  expect(landed.length).toBeGreaterThan(20);
  expect((await readAll(path('a.ndjson'))).rows.flat().sort()).toEqual(landed.sort());
  expect(readdirSync(path())).toEqual(['a.ndjson']);
});
