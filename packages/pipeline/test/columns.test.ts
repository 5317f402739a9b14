import { readFileSync } from 'node:fs';
import { runSteps } from '@decant/core';
import {
  auditRows,
  copy,
  Decimal,
  dropFields,
  findReplace,
  fromBytes,
  fromRecords,
  rename,
  type SourceStream,
  type Step,
  sample,
  select,
  setTypes,
  unpivot,
} from 'decant';
import { describe, expect, test } from 'vitest';
import { collect, scratch } from '../../../test/helpers.ts';

const csv = (text: string) => fromBytes(text, { name: 'in.csv' });
const numbered = (count: number) => fromRecords(Array.from({ length: count }, (_, n) => ({ n })));

async function through(input: SourceStream, step: Step) {
  await input.initialize();
  const run = step.start(input.fields);
  const batches = await collect(runSteps(input.batches({ badRows: 'keep' }), [run]));
  return {
    fields: run.fields,
    names: run.fields.map(({ name }) => name),
    types: run.fields.map(({ type }) => type),
    rows: batches.flatMap((batch) => batch.rows()),
    lines: batches.flatMap((batch) => Array.from(batch.positions)),
    bad: batches.flatMap((batch) => batch.badRows),
  };
}

async function asCsv(text: string, ...steps: Step[]) {
  const output = scratch()('out.csv');
  await copy(csv(text), output, { steps });
  return readFileSync(output, 'utf8').replaceAll('\r', '');
}

describe('select, dropFields and rename', () => {
  const TEXT = 'id,q1,q2,day\n1,1.50,2,31/01/2020\n';

  test('take names and expressions, and leave the cells as they were spelt', async () => {
    expect(await asCsv(TEXT, select('day', /^q/g, 'q1'))).toBe('day,q1,q2\n31/01/2020,1.50,2\n');
    expect(await asCsv(TEXT, dropFields([/^q/]), rename({ id: 'day', day: 'id' }))).toBe('day,id\n1,31/01/2020\n');
  });

  test.each([
    [select('ID'), 'Did you mean "id"?'],
    [select(), 'at least one field'],
    [dropFields(/secret/), 'No field matches /secret/'],
    [dropFields(/./), 'No field would be left'],
    [rename({ q1: 'q2' }), 'Two fields would be named "q2"'],
  ])('refuse a mistake: %#', async (step, message) => {
    await expect(through(csv(TEXT), step)).rejects.toThrow(message);
  });
});

describe('setTypes', () => {
  test('applies a format to the text as it was written, whatever was inferred', async () => {
    const step = setTypes({ amount: 'decimal:comma', day: 'date:%Y%m%d', code: 'string', when: 'date:dmy' });
    const text = 'amount,day,code,when,other\n1.234,20200131,1.50,01/02/2020,31/01/2020\nN/A,20200201,2,03/04/2020,\n';
    expect(await asCsv(text, step)).toBe(
      'amount,day,code,when,other\n1234,2020-01-31,1.50,2020-02-01,31/01/2020\n,2020-02-01,2,2020-04-03,\n',
    );
  });

  test("a format makes no other value of a store's own number", async () => {
    const { rows } = await through(fromRecords([{ a: 1.234 }]), setTypes({ a: 'decimal:comma' }));
    expect(rows).toEqual([[1.234]]);
    const mixed = await through(fromRecords([{ a: 1.234 }, { a: '1.234' }]), setTypes({ a: 'decimal:comma' }));
    expect(mixed.rows).toEqual([[1.234], [1234]]);
  });

  test('a value that would lose something makes its row bad', async () => {
    const text = 'n,price\n1,$5\n1.5,$6\nx,$7\n99999999999999999999,$8\n2,€9\n';
    const { rows, bad } = await through(csv(text), setTypes({ n: 'integer', price: 'decimal' }));
    expect(rows).toEqual([
      [1, 5],
      [99999999999999999999n, 8],
    ]);
    expect(bad).toMatchObject([
      { position: 3, field: 'n', value: '1.5', content: '{"n":"1.5","price":"$6"}' },
      { position: 4, field: 'n' },
      { position: 6, reason: '"€9" is not an amount in $.' },
    ]);
  });

  test('says how to settle a doubt in its own terms', async () => {
    const { bad } = await through(csv('day\n01/02/2020\n'), setTypes({ day: 'date' }));
    expect(bad[0].hint).toBe('Say which with the type date:dmy or :mdy.');
  });

  test('takes whole fields, and holds the values to them', async () => {
    const step = setTypes([
      { name: 'a', type: 'decimal', precision: 4, scale: 1, missingValues: ['-99'], label: 'A' },
      { name: 'b', type: 'json', nullable: false },
    ]);
    const { fields, rows, bad } = await through(csv('a,b\n1.5,[1]\n-99,{}\n1.25,[]\n2,\n'), step);
    expect(fields[0]).toEqual({ name: 'a', type: 'decimal', precision: 4, scale: 1, label: 'A' });
    expect(rows).toEqual([
      [1.5, [1]],
      [null, {}],
    ]);
    expect(bad.map(({ reason }) => reason)).toEqual([expect.stringContaining('rounded'), 'A value is required.']);
  });

  test('refuses an unknown type or format at once', () => {
    expect(() => setTypes({ a: 'number' })).toThrow('is not a type');
    expect(() => setTypes({ a: 'integer:dmy' })).toThrow('is not a format');
  });
});

describe('findReplace', () => {
  test('replaces every occurrence, in order, and takes text as text', async () => {
    const step = findReplace('a', [
      { find: '.', replace: '$&' },
      { find: /(\d)x/, replace: '<$1>' },
    ]);
    expect((await through(csv('a,b\n1x.2x.,.\n,.\n'), step)).rows).toEqual([
      ['<1>$&<2>$&', '.'],
      [null, '.'],
    ]);
  });

  test('makes text of other types, and leaves nulls null', async () => {
    const { rows, types } = await through(csv('a\n1.50\nN/A\n'), findReplace(/a/, { find: '.', replace: ',' }));
    expect([types, rows]).toEqual([['string'], [['1,50'], [null]]]);
  });

  test('refuses a replacement that lacks a part', () => {
    expect(() => findReplace('a', { find: 'x' })).toThrow('text to replace it with');
  });
});

describe('unpivot', () => {
  test('gives a row for each field, with the line that it came from', async () => {
    const text = 'town,2020,2021\nA,1,2.50\nB,,12345678901234567890.5\n';
    const { names, types, rows, lines } = await through(csv(text), unpivot(/^\d+$/, { dropNulls: true }));
    expect([names, types, lines]).toEqual([
      ['town', 'key', 'value'],
      ['string', 'string', 'decimal'],
      [2, 2, 3],
    ]);
    expect(rows.at(-1)).toEqual(['B', '2021', new Decimal('12345678901234567890.5')]);
    expect(await asCsv(text, unpivot(['2020', '2021'], { key: 'year', value: 'n' }))).toBe(
      'town,year,n\nA,2020,1\nA,2021,2.50\nB,2020,\nB,2021,12345678901234567890.5\n',
    );
  });

  test('fills typed key fields from the groups of an expression', async () => {
    const step = unpivot(
      [
        { field: /(?<way>in|out)_(\d+)/, keys: { year: '$2', way: '$<way>' } },
        { field: 'all', keys: { way: '$1' } },
      ],
      { key: [{ name: 'year', type: 'integer' }, 'way'], value: { name: 'n', type: 'integer' } },
    );
    const { rows, bad } = await through(csv('id,x in_2020 y,out_2021,all\n1,5,6,11\n2,5,0.5,1\n'), step);
    expect(rows).toEqual([
      [1, 2020, 'in', 5],
      [1, 2021, 'out', 6],
      [1, null, '$1', 11],
    ]);
    expect(bad).toMatchObject([{ position: 3, field: 'out_2021', value: '0.5' }]);
  });

  test.each([
    [{ a: 9007199254740993n, b: 0.1 }, 'decimal', [9007199254740993n, 0.1].map(String)],
    [{ a: true, b: '007' }, 'string', ['true', '007']],
    [{ a: [1], b: '[2]' }, 'json', ['1', '[2]']],
  ])('finds a type that holds every value: %#', async (record, type, texts) => {
    const { types, rows } = await through(fromRecords([record]), unpivot(['a', 'b']));
    expect([types[1], rows.map(([, value]) => String(value))]).toEqual([type, texts]);
  });

  test('its batches are no longer than those that come in, however many fields it turns', async () => {
    const wide = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`f${n}`, n]));
    const input = fromRecords(Array(1000).fill(wide));
    await input.initialize();
    const batches = await collect(runSteps(input.batches(), [unpivot(/f/).start(input.fields)]));
    expect(batches.map(({ length }) => length)).toEqual(Array(50).fill(1000));
  });

  test('a key that the rows now repeat is no key', async () => {
    const fields = [
      { name: 'id', type: 'integer', primaryKey: true },
      { name: 'a', type: 'integer' },
    ] as const;
    expect((await through(fromRecords([[1, 2]], { fields }), unpivot('a'))).fields[0].primaryKey).toBeUndefined();
  });

  test('refuses keys that have no field, or are not of its type', async () => {
    expect(() => unpivot({ field: 'a', keys: { yaer: 1 } }, { key: 'year' })).toThrow('"yaer"');
    const step = unpivot('a', { key: { name: 'year', type: 'integer' } });
    await expect(through(csv('a\n1\n'), step)).rejects.toThrow('"a" is not an integer');
  });
});

describe('sample', () => {
  const taken = async (count: number, how) => (await through(numbered(count), sample(how))).rows.flat();

  test('the first rows, and every nth', async () => {
    expect(await taken(10_000, 3)).toEqual([0, 1, 2]);
    expect(await taken(10_000, { every: 4000 })).toEqual([0, 4000, 8000]);
    expect(await taken(3, { random: 5 })).toEqual([0, 1, 2]);
    expect(await taken(3, { random: 0 })).toEqual([]);
  });

  test.each([{ first: 5000 }, { every: 3 }, { random: 700, seed: 1 }, { percent: 7, seed: 'x' }])(
    'discard gives exactly the other rows, in order: %o',
    async (how) => {
      const kept = new Set(await taken(10_000, how));
      const all = Array.from({ length: 10_000 }, (_, n) => n);
      expect([...kept]).toEqual(all.filter((n) => kept.has(n)));
      expect(await taken(10_000, { ...how, discard: true })).toEqual(all.filter((n) => !kept.has(n)));
    },
  );

  test('random rows come evenly from the whole table, and differ by seed', async () => {
    const rows = await taken(20_000, { random: 4000, seed: 1 });
    expect(rows).toHaveLength(4000);
    for (const quarter of [0, 1, 2, 3]) {
      expect(Math.abs(rows.filter((n) => Math.floor(n / 5000) === quarter).length - 1000)).toBeLessThan(100);
    }
    expect(await taken(20_000, { random: 4000, seed: 2 })).not.toEqual(rows);
    expect(Math.abs((await taken(20_000, { percent: 10, seed: 1 })).length - 2000)).toBeLessThan(150);
  });

  test.each([{}, { first: 1, every: 2 }, { percent: 101 }, { every: 0 }, -1, { random: 1, sead: 1 }])(
    'refuses %o',
    (how) => expect(() => sample(how)).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' })),
  );
});

test('auditRows gives a row for each field', async () => {
  const { rows } = await through(csv('n,s\n1,""\n3,b\n,b\n2,\n'), auditRows());
  expect(rows).toEqual([
    ['n', 'integer', 4, 1, 0.25, 0, 3, true, '1', '3', 2],
    ['s', 'string', 4, 1, 0.25, 1, 2, true, expect.any(String), 'b', null],
  ]);
});

test.each([auditRows(), sample({ random: 1 }), unpivot('b'), setTypes({ a: 'string' })])(
  '$name passes on a row that could not be read, once',
  async (step) => {
    const { bad } = await through(csv('a,b\n1,2\n3,4\n5,6,7\n8,9\n'), step);
    expect(bad).toMatchObject([{ position: 4 }]);
  },
);
