import { diff, fromBytes, fromRecords } from 'decant';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const csv = (text: string) => fromBytes(text, { name: 'a.csv' });
const one = (type, value) => fromRecords([[value]], { fields: [{ name: 'v', type }] });

test('the order of rows and fields, and the spelling of values, make no difference', async () => {
  const json = fromBytes('[{"day":"2024-03-02","N":2},{"day":"2024-03-25","N":1200.5}]', { name: 'b.json' });
  expect(await diff(csv('n;day\n1.200,50;25.03.2024\n2,00;02.03.2024\n'), json)).toMatchObject({
    equal: true,
    unchangedCount: 2,
  });
});

test.each([
  [true, 'integer', 2n ** 64n, 'string', '18446744073709551616'],
  [true, 'integer', 3, 'float', 3],
  [true, 'boolean', true, 'integer', 1],
  [true, 'date', '2024-01-01', 'datetime', '2024-01-01T00:00:00'],
  [true, 'datetime', '2024-01-01T00:00:00.500', 'timestamp', '2024-01-01T09:00:00.5+09:00'],
  [true, 'datetime', '2024-01-01T00:00:00.123456', 'string', '2024-01-01 00:00:00.123456'],
  [true, 'json', { a: 1, b: [2] }, 'string', '{"b": [2.0], "a": 1}'],
  [true, 'binary', Uint8Array.of(1, 2), 'string', 'AQI='],
  [true, 'float', Number.NaN, 'string', 'NaN'],
  [false, 'integer', 420, 'string', '00420'],
  [false, 'integer', 12000, 'string', '12E3'],
  [false, 'integer', 5, 'string', '$5'],
  [false, 'integer', 2n ** 53n + 1n, 'float', 2 ** 53],
  [false, 'string', '', 'string', null],
  [false, 'string', 'null', 'string', null],
  [false, 'string', 'a', 'string', 'a '],
  [false, 'string', '1.0', 'string', '1'],
  [false, 'boolean', true, 'string', 'yes'],
  [false, 'datetime', '2024-01-01T00:00:00.000001', 'datetime', '2024-01-01T00:00:00'],
  [false, 'json', { a: '1' }, 'json', { a: 1 }],
])('it is %s that the %s %o equals the %s %o', async (equal, typeA, a, typeB, b) => {
  expect((await diff(one(typeA, a), one(typeB, b))).equal).toBe(equal);
  expect((await diff(one(typeB, b), one(typeA, a))).equal).toBe(equal);
});

test('amounts in two currencies differ', async () => {
  expect((await diff(csv('p\n$5.00\n'), csv('p\n€5.00\n'))).equal).toBe(false);
});

test('with a key, it lists added, removed and changed rows and cells', async () => {
  expect(
    await diff(csv('id,n,s\n1,5,a\n2,6,b\n3,7,c\n'), csv('id,n,s\n4,8,d\n2,6.5,\n1,5,a\n'), { key: ['id'] }),
  ).toMatchObject({
    equal: false,
    unchangedCount: 1,
    added: [{ position: 2, cells: { id: '4' } }],
    removed: [{ position: 4, cells: { id: '3' } }],
    changed: [
      {
        key: { id: '2' },
        positions: [3, 3],
        cells: [
          { field: 'n', from: '6', to: '6.5' },
          { field: 's', from: 'b', to: null },
        ],
      },
    ],
  });
});

test('a field that only one has is a difference, and an unreadable row is an error', async () => {
  expect(await diff(csv('id,x\n1,a\n'), csv('id\n1\n'))).toMatchObject({
    equal: false,
    a: { ownFields: ['x'] },
    unchangedCount: 1,
  });
  await expect(diff(csv('id,x\n1,a\n2,"b\n'), csv('id,x\n1,a\n'))).rejects.toMatchObject({ code: 'BAD_ROW' });
});

test('repeated rows and keys are counted as a multiset', async () => {
  const table = fc.array(fc.record({ k: fc.nat(3), v: fc.nat(2) }), { minLength: 1, maxLength: 10 });
  const property = fc.asyncProperty(table, table, fc.boolean(), async (a, b, hasKey) => {
    const unmatched = b.map((record) => JSON.stringify(record));
    const shared = a.filter(
      (record) =>
        unmatched.includes(JSON.stringify(record)) && unmatched.splice(unmatched.indexOf(JSON.stringify(record)), 1),
    ).length;
    const { unchangedCount, addedCount, removedCount, changedCount } = await diff(fromRecords(a), fromRecords(b), {
      key: hasKey ? ['k'] : [],
    });
    expect([unchangedCount, removedCount + changedCount, addedCount + changedCount]).toEqual([
      shared,
      a.length - shared,
      b.length - shared,
    ]);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('datasets in opposite orders are compared past what memory holds', async () => {
  const lines = Array.from({ length: 100_000 }, (_, id) => `${id},${'w'.repeat(150)}`);
  const changed = lines.with(7, '7,other').reverse();
  const result = await diff(csv(`id,s\n${lines.join('\n')}`), csv(`id,s\n${changed.join('\n')}`), { key: ['id'] });
  expect(result).toMatchObject({
    unchangedCount: 99_999,
    addedCount: 0,
    changed: [{ key: { id: '7' }, positions: [9, 99_994] }],
  });
});

test('finds a few edits among many rows in the same order, at any byte of a cell', async () => {
  const lines = Array.from(
    { length: 30_000 },
    (_, row) => `${row},${'abcdefghi'.slice(0, 1 + (row % 9))},${row % 7}.5`,
  );
  const edited = lines.flatMap((line, row) => {
    if (row % 1000 === 1) return [];
    if (row % 1000 === 2) return [`${-row},new,1`, line];
    return row % 100 === 3 ? line.replace(/[a-i],/, 'z,') : line.replace(/\.5$/, row % 2 ? '.50' : '.5');
  });
  const [a, b] = [lines, edited].map((rows) => csv(['id,text,n', ...rows].join('\n')));
  expect(await diff(a, b, { key: ['id'] })).toMatchObject({ removedCount: 30, addedCount: 30, changedCount: 300 });
});
