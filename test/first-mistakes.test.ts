// The slips of someone who is new, or has no compiler, each with the message that puts them right.
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { copy, filter, fromBytes, fromRecords, preview, source } from 'decant';
import { rawBatchOf, registerFormat } from 'decant/adapter';
import { expect, test } from 'vitest';
import { readAll, scratch } from './helpers.ts';

registerFormat({
  name: 'only-read',
  extensions: ['.only-read'],
  read: async () => ({
    async *batches() {
      yield rawBatchOf(['n'], [[1]]);
    },
  }),
});

const rows = () => fromRecords([{ id: 1, updated_at: 2, address: { city: 'Köln' } }]);

test.each<[string, (path: (name?: string) => string) => unknown, RegExp]>([
  [
    'an array as a source',
    (path) => copy([{ a: 1 }], path('b.csv')),
    /this is an object\. Wrap records in fromRecords/,
  ],
  ['bytes as a source', (path) => copy(Buffer.from('secret'), path('b.csv')), /^A location is a string.*fromBytes/],
  ['a stream as a target', () => copy(rows(), process.stdout), /toStream/],
  ['a variable that is not set', () => copy(rows(), process.env.NOT_SET), /but this is undefined\.$/],
  ['env: of one that is not set', () => preview('env:NOT_SET#t'), /^env:NOT_SET: .* is not set/],
  ['no bytes', () => fromBytes(undefined), /fromBytes takes/],
  ['a parsed upload as bytes', () => fromBytes({ buffer: Buffer.from('a') }), /give its buffer/],
  ['one record', () => fromRecords({ a: 1 }), /single record in an array/],
  ['checks for check', (path) => copy(rows(), path('b.csv'), { checks: [] }), /Did you mean "check"/],
  ['a count as text', () => preview(rows(), { rows: '5' }), /but is the text "5"/],
  ['a function as a step', (path) => copy(rows(), path('b.csv'), { steps: [(row) => row] }), /use pipeline/],
  ['filter as a step', (path) => copy(rows(), path('b.csv'), { steps: [filter(() => true)] }), /use pipeline/],
  ['camel case', () => preview(rows(), { select: ['updatedAt'] }), /Did you mean "updated_at"/],
  ['a nested key', () => preview(rows(), { select: ['address.city'] }), /--expand makes fields .* "address"/],
  ['an expanded object', () => preview(rows(), { select: ['address'], expand: true }), /mean "address.city"/],
  ['a key that is not there', (path) => copy(rows(), path('b.db#t'), { key: ['no'] }), /The rows have no field "no"/],
  ['a key of nothing', (path) => copy(fromBytes(''), path('b.db#t'), { key: ['id'] }), /no fields at all/],
  ['a missing folder', (path) => copy(rows(), path('out/b.csv')), /b\.csv: Its folder does not exist/],
  ['a file that exists', (path) => copy(rows(), path('a.csv')), /Use --mode append or replace\.$/],
  ['a URL for SQLite', () => preview('sqlite://shop.db'), /by its path alone/],
  ['a picture', () => preview(fromBytes(Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'))), /looks like an image/],
  ['no extension', (path) => copy(rows(), path('b')), /ndjson, parquet, tsv, xlsx, yaml; --to/],
  ['a format that is only read', (path) => copy(rows(), path('b.only-read')), /can be read, but not written/],
])('%s', async (_, mistake, message) => {
  const path = scratch({ 'a.csv': 'a\n1\n' });
  await expect(async () => mistake(path)).rejects.toMatchObject({
    name: 'RunError',
    message: expect.stringMatching(message),
  });
});

test('a workbook of several sheets says how to choose one, on disk, in a folder and as an upload', async () => {
  const path = scratch({ 'a.csv': 'a\n1\n' });
  for (const sheet of ['Q 1', 'Q 2']) await copy(fromRecords([{ sheet }]), path(`book.xlsx#${sheet}`));
  await expect(preview(path('book.xlsx'))).rejects.toThrow(`as in '${path('book.xlsx')}#Q 1'.`);
  await expect(preview(path())).rejects.toMatchObject({ datasets: ['a', 'book'] });
  expect((await readAll(source(path('book.xlsx'), { dataset: 'Q 2' }))).rows).toEqual([['Q 2']]);

  await using upload = fromBytes(createReadStream(path('book.xlsx')), { name: 'book.xlsx' });
  const refusal = await preview(upload).catch((error) => error.toJSON());
  expect(refusal).toMatchObject({ datasets: ['Q 1', 'Q 2'], hint: 'Name one with the dataset option.' });
  expect((await preview(upload, { dataset: 'Q 2' })).rows).toEqual([['Q 2']]);
});

test('maxBytes holds for a buffer, for a stream that never ends, and for what gzip unpacks to', async () => {
  const text = `n\n${'1\n'.repeat(499)}`;
  function* endless() {
    for (;;) yield text;
  }
  expect((await readAll(fromBytes(text, { maxBytes: 1000 }))).rows).toHaveLength(499);
  for (const bytes of [text, Readable.from(endless()), gzipSync(text)]) {
    await using upload = fromBytes(bytes, { maxBytes: 999 });
    await expect(readAll(upload)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  }
});
