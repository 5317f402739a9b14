import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { copy, fromRecords, preview, source, target } from 'decant';
import { expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';

const DAMAGED = 'id,n\n1,10\n2,20,x\n3,thirty\n4,40\n';

test('select, rename, names and limit shape every target alike', async () => {
  const path = scratch({ 'a.csv': 'Order ID,unitPrice,x\n1,2.5,a\n2,3.5,b\n3,4.5,c\n' });
  const targets = ['b.json', 'b.db#t', 'b.tsv.gz'].map(path);
  const options = { select: ['x', 'unitPrice', 'Order ID'], rename: { x: 'Mark' }, names: 'snake', limit: 2 };
  expect(await copy(path('a.csv'), targets, options)).toMatchObject({ rowsRead: 2, rowsWritten: 2 });
  for (const location of targets) {
    expect(await readAll(location)).toMatchObject({
      names: ['mark', 'unit_price', 'order_id'],
      rows: [
        ['a', 2.5, 1],
        ['b', 3.5, 2],
      ],
    });
  }
});

test('rejects hold the place, the reason and the content, and every row is accounted for', async () => {
  const path = scratch({ 'a.csv': DAMAGED });
  const result = await copy(path('a.csv'), path('b.csv'), { types: { n: 'integer' }, rejects: path('bad.json') });
  expect(result).toMatchObject({ rowsRead: 4, rowsWritten: 2, rowsRejected: 2 });
  expect(await collect(source(path('bad.json')).records())).toMatchObject([
    { line: 3, field: null, reason: expect.stringContaining('3 cells'), content: '2,20,x' },
    { line: 4, field: 'n', reason: expect.stringContaining('not an integer'), content: '{"id":"3","n":"thirty"}' },
  ]);
});

test('over the most rejects allowed, nothing is written', async () => {
  const path = scratch({ 'a.csv': DAMAGED });
  const options = { types: { n: 'integer' }, rejects: path('bad.csv'), maxRejects: 1 };
  await expect(copy(path('a.csv'), path('b.db#t'), options)).rejects.toMatchObject({ code: 'TOO_MANY_REJECTS' });
  expect(readdirSync(path())).toEqual(['a.csv']);
});

test('rejects never overwrite other data', async () => {
  const path = scratch({ 'a.csv': DAMAGED });
  await expect(copy(path('a.csv'), path('b.csv'), { rejects: path('a.csv') })).rejects.toMatchObject({
    code: 'ALREADY_EXISTS',
  });
  expect(readFileSync(path('a.csv'), 'utf8')).toBe(DAMAGED);
});

test('if one target cannot be prepared, none is written', async () => {
  const path = scratch({ 'a.csv': 'id,n\n1,a\n1,b\n' });
  await expect(copy(path('a.csv'), [path('b.csv'), path('b.db#t')], { key: ['id'] })).rejects.toThrow(/line 3/);
  expect(readdirSync(path())).toEqual(['a.csv']);
});

test('a failure between commits says which targets landed', async () => {
  const path = scratch({ 'a.csv': 'id\n1\n' });
  const onProgress = ({ phase }) => phase === 'committing' && writeFileSync(path('c.csv'), 'theirs');
  await expect(copy(path('a.csv'), [path('b.csv'), path('c.csv')], { onProgress })).rejects.toMatchObject({
    code: 'PARTIAL_COMMIT',
    landed: [path('b.csv')],
    notLanded: [path('c.csv')],
  });
  expect(readFileSync(path('c.csv'), 'utf8')).toBe('theirs');
});

test('an abort leaves no trace', async () => {
  const path = scratch({ 'a.csv': `id,n\n${'1,2\n'.repeat(300_000)}` });
  const controller = new AbortController();
  const onProgress = ({ phase }) => phase === 'reading' && controller.abort();
  await expect(
    copy(path('a.csv'), [path('b.json'), path('b.db')], { signal: controller.signal, onProgress }),
  ).rejects.toMatchObject({ code: 'ABORTED' });
  expect(readdirSync(path())).toEqual(['a.csv']);
});

test('create refuses what exists, and replace refuses to empty it', async () => {
  const path = scratch({ 'none.csv': 'id\n', 'b.csv': 'id\n1\n' });
  await expect(copy(path('none.csv'), path('b.csv'))).rejects.toThrow(/--mode append or replace/);
  await expect(copy(path('none.csv'), path('b.csv'), { mode: 'replace' })).rejects.toMatchObject({ code: 'NO_ROWS' });
  await copy(path('none.csv'), path('b.csv'), { mode: 'replace', allowEmpty: true });
  expect(readFileSync(path('b.csv'), 'utf8')).toBe('id\n');
});

test.each([
  ['a.csv', 'replace', 1],
  ['a.csv', 'append', 2],
  ['a.json', 'append', 2],
  ['a.db#t', 'replace', 1],
  ['a.db#t', 'append', 2],
])('copying %s onto itself with %s loses nothing', async (name, mode, times) => {
  const location = scratch()(name);
  const rows = Array.from({ length: 30_000 }, (_, id) => [id, `row ${id}`]);
  await copy(fromRecords(rows.map(([id, text]) => ({ id, text }))), location);
  await copy(location, location, { mode });
  expect((await readAll(location)).rows.join()).toBe(Array(times).fill(rows).join());
});

test('a target with no fields infers them from all its records, and shows nothing before the commit', async () => {
  const path = scratch();
  const output = target(path('a.db#t'));
  for (let id = 0; id < 5000; id++) await output.append({ id });
  await output.append({ id: 0.5, at: new Date(0) });
  await output.prepare();
  expect(existsSync(path('a.db'))).toBe(false);
  await output.commit();
  const { types, rows } = await readAll(path('a.db#t'));
  expect([types, rows.length, rows.at(-1)]).toEqual([['float', 'timestamp'], 5001, [0.5, '1970-01-01T00:00:00.000Z']]);
});

test('disposing of a target without a commit aborts it', async () => {
  const path = scratch();
  const output = target(path('a.csv'), { fields: [{ name: 'id', type: 'integer' }] });
  for (let id = 0; id < 5000; id++) await output.append([id]);
  await output[Symbol.asyncDispose]();
  expect(readdirSync(path())).toEqual([]);
  await expect(output.commit()).rejects.toMatchObject({ code: 'INVALID_STATE' });
});

test('a source does nothing until it is used, and says so if asked for its fields', async () => {
  const input = source('no such file.csv');
  expect(() => input.fields).toThrow(/initialize/);
  await expect(input.initialize()).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a preview reads only the start of its input', async () => {
  let produced = 0;
  function* endless() {
    for (;;) yield { id: ++produced };
  }
  expect((await preview(fromRecords(endless()), { rows: 2 })).rows).toEqual([[1], [2]]);
  expect(produced).toBeLessThan(10_000);
});

test('a column of text in a database can be pinned to the JSON that it holds', async () => {
  const location = scratch()('a.db#t');
  await copy(fromRecords([{ text: '{"k":[1]}' }, { text: null }]), location);
  expect((await readAll(location, { types: { text: 'json' } })).rows).toEqual([[{ k: [1] }], [null]]);
});

test('a file is not replaced by its own rows if more than rows would be lost', async () => {
  const text = 'Stock list\n\nk,n\na,1\nb,2\n';
  const path = scratch({ 'a.csv': text });
  await expect(copy(path('a.csv'), path('a.csv'), { mode: 'replace' })).rejects.toThrow(/would lose.*Stock list/);
  expect(readFileSync(path('a.csv'), 'utf8')).toBe(text);
});

test('a glob never reads its own target', async () => {
  const path = scratch({ 'a.csv': 'n\n1\n' });
  await copy(path('*.csv'), path('all.csv'));
  await expect(copy(path('*.csv'), path('all.csv'), { mode: 'replace' })).rejects.toThrow(
    /matches the source's pattern/,
  );
});

test.each([{ checks: [] }, { dryrun: true }, { key: 'id' }, { select: 'id' }])(
  'the option %j is refused',
  async (options) => {
    const path = scratch({ 'a.csv': 'id\n1\n' });
    await expect(copy(path('a.csv'), path('b.db'), options)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
    expect(() => target(path('b.db'), options)).toThrow(/option|array/);
  },
);

test.each([Promise.resolve({ a: 1 }), new Map([['a', 1]]), [{ a: 'x' }]])(
  '%o is not taken for a record',
  async (item) => {
    const output = target(scratch()('a.json'), { fields: [{ name: 'a', type: 'string' }] });
    await expect(output.append(item)).rejects.toMatchObject({ code: 'BAD_ROW' });
  },
);

test.each(['0E8', '+49', '(12)', '007'])('the code %s is not appended to a column of integers', async (code) => {
  const path = scratch({ 'a.csv': 'id,z\n1,12345\n', 'b.csv': `id,z\n2,${code}\n` });
  await copy(path('a.csv'), path('a.db#t'));
  await expect(copy(path('b.csv'), path('a.db#t'), { mode: 'append' })).rejects.toThrow(/looks like a code/);
});
