import { readFileSync } from 'node:fs';
import { copy, fromRecords } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

test('what is written is JSON that any parser reads', async () => {
  const path = scratch({
    'a.csv': '"a""b",at,ok,x\n"tab\t""q"" \\ \x01 😀",2024-01-02 03:04:05,TRUE,NaN\n"",,,1.5e3\n',
  });
  await copy(path('a.csv'), path('b.json'));
  expect(JSON.parse(readFileSync(path('b.json'), 'utf8'))).toEqual([
    { 'a"b': 'tab\t"q" \\ \x01 😀', at: '2024-01-02T03:04:05', ok: true, x: 'NaN' },
    { 'a"b': '', at: null, ok: null, x: 1500 },
  ]);
});

test.each([
  ['a.json', '[\n  {"n": 1}\n]\n', '[\n  {"n": 1},\n{"n":2}\n]\n'],
  ['a.json', '[ ]', '[\n{"n":2}\n]\n'],
  ['a.json', '{"n":0}\n{"n":1}', '{"n":0}\n{"n":1}\n{"n":2}\n'],
  ['a.ndjson', '{"n":1}', '{"n":1}\n{"n":2}\n'],
])('appending to %s keeps the layout of %j', async (name, before, after) => {
  const path = scratch({ [name]: before });
  await copy(fromRecords([{ n: 2 }]), path(name), { mode: 'append' });
  expect(readFileSync(path(name), 'utf8')).toBe(after);
});

test.each(['{"count":1,"data":[{"n":1}]}', '{"n":1}', '[{"n":1}', '[[1]]'])(
  'nothing is appended to %s',
  async (before) => {
    const path = scratch({ 'a.json': before });
    await expect(copy(fromRecords([{ n: 2 }]), path('a.json'), { mode: 'append' })).rejects.toThrow(
      /appended|ends before/,
    );
    expect(readFileSync(path('a.json'), 'utf8')).toBe(before);
  },
);
