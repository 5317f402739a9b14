import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Batch, type Field, range, type Step, type Value } from '@decant/core';
import { copy, Decimal, source } from 'decant';
import { describe, expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';
import { aggregate, checkUnique, dropDuplicates, join, sort } from '../src/steps/keyed/index.ts';
import { joined, MEMORIES, through } from './keyed-tables.ts';

function table(types: Record<string, Field['type'] | Omit<Field, 'name'>>, rows: Value[][], batchLength = 1000) {
  const fields = Object.entries(types).map(([name, type]) => ({
    name,
    ...(typeof type === 'string' ? { type } : type),
  }));
  const batches = range(0, Math.ceil(rows.length / batchLength)).map((index) =>
    Batch.fromRows(fields, rows.slice(index * batchLength, (index + 1) * batchLength)),
  );
  return { fields, batches };
}

const rowsOf = (batches: Batch[]) => batches.flatMap((batch) => batch.rows());

async function csvThrough(csv: string, ...steps: Step[]) {
  const path = scratch({ 'in.csv': csv });
  await copy(path('in.csv'), path('out.csv'), { steps });
  return readFileSync(path('out.csv'), 'utf8');
}

describe('in a copy', () => {
  test.each(MEMORIES)('sort goes by value and keeps the spelling (memory %s)', async (memory) => {
    const csv = 'day,price\n31/01/2024,"1,200.50"\n01/02/2024,N/A\n13/12/2023,9.90\n';
    expect(await csvThrough(csv, sort({ field: 'price', order: 'desc' }, { memory }))).toBe(
      'day,price\n31/01/2024,"1,200.50"\n13/12/2023,9.90\n01/02/2024,N/A\n',
    );
    expect(await csvThrough(csv, sort('day', { memory }))).toMatch(/^day,price\n13\/12.*\n31\/01.*\n01\/02/);
  });

  test('dropDuplicates compares all fields by value, and tells null from empty text', async () => {
    const csv = 'at,n,s\n2024-01-01 10:00:00,1.50,x\n2024-01-01T10:00:00,1.5,x\n,1,\n,1,""\n,1.0,\n';
    expect(await csvThrough(csv, dropDuplicates())).toBe('at,n,s\n2024-01-01 10:00:00,1.50,x\n,1,\n,1,""\n');
  });

  test('checkUnique names both lines, and can forgive spaces and case', async () => {
    const csv = 'id,street\n1,Straße\n2,STRASSE\n3," Straße "\n';
    await expect(csvThrough(csv, checkUnique('street'))).rejects.toThrow(
      'line 4, field "street": " Straße " repeats the key of line 2.',
    );
    await expect(csvThrough(csv, checkUnique('street', { ignoreCase: true }))).rejects.toThrow(/line 3.*of line 2/);
    expect(await csvThrough(csv, checkUnique('street', { strip: false }))).toContain('\n3,');
  });

  test('aggregate adds without rounding', async () => {
    const csv = 'k,v\na,0.1\nb,\na,0.2\nc,9007199254740993\nc,0.5\n';
    const step = aggregate({ by: 'k', fields: { sum: { sum: 'v' }, all: { array: 'v' }, one: { any: 'v' } } });
    expect(await csvThrough(csv, step)).toBe(
      'k,sum,all,one\na,0.3,"[0.1,0.2]",0.1\nb,,[],\nc,9007199254740993.5,"[9007199254740993,0.5]",9007199254740993\n',
    );
  });

  test.each(['out.db', 'out.parquet', 'out.xlsx'])('a sum that outgrows its field reaches %s whole', async (name) => {
    const path = scratch({ 'in.csv': `n,d\n${'999999999999999999,99999999999.9999\n'.repeat(101)}` });
    await copy(path('in.csv'), path(name), { steps: [aggregate({ fields: { n: { sum: 'n' }, d: { sum: 'd' } } })] });
    expect((await readAll(path(name))).rows[0].map(String)).toEqual(['100999999999999999899', '10099999999999.9899']);
  });

  test.each([
    sort('id'),
    dropDuplicates('id', { keep: 'last' }),
    checkUnique('id', { memory: 1 }),
    aggregate({ by: 'id' }),
  ])('$name passes bad rows on, with their file', async (step) => {
    const path = scratch();
    mkdirSync(path('in'));
    writeFileSync(path('in/a.csv'), 'id,v\n3,x\n1,y\n');
    writeFileSync(path('in/b.csv'), 'id,v\n2,x\n5,x,too many\n4,x\n');
    const result = await copy(path('in/*.csv'), path('out.csv'), { steps: [step], rejects: path('bad.csv') });
    expect(result).toMatchObject({ rowsWritten: 4, rowsRejected: 1 });
    expect((await readAll(path('bad.csv'))).rows).toMatchObject([{ 0: expect.stringContaining('b.csv'), 1: 3 }]);
  });
});

test('rows of several files are sorted into one batch, and each still knows its file and line', async () => {
  const path = scratch({ 'a.csv': 'id,v\n1,x\n3,y\n5,z\n', 'b.csv': 'id,v\n2,z\n4,x\n' });
  const lengths: number[] = [];
  const measure: Step = {
    name: 'measure',
    start: (fields) => ({
      fields,
      process: (batch) => {
        lengths.push(batch.length);
        return batch;
      },
    }),
  };
  const steps = [sort('v'), sort('id'), measure, checkUnique('v')];
  await copy(path('*.csv'), path('out.json'), { steps, rejects: path('bad.json') });
  expect(lengths.filter(Boolean)).toEqual([5]);
  expect((await readAll(path('bad.json'))).rows.map(([file, line, , reason]) => [file, line, reason])).toEqual([
    [path('a.csv'), 4, `"z" repeats the key of line 2 of ${path('b.csv')}.`],
    [path('b.csv'), 3, `"x" repeats the key of line 2 of ${path('a.csv')}.`],
  ]);
});

describe('aggregate', () => {
  test('with no rows and no key gives one row', async () => {
    const fields = {
      rows: { count: true },
      sum: { sum: 'v' },
      kinds: { countDistinct: 'v' },
      all: { set: 'v' },
    } as const;
    expect(rowsOf(await collect(through(aggregate({ fields }), table({ v: 'integer' }, []))))).toEqual([
      [0, null, 0, []],
    ]);
  });

  test('means pass over nulls, and a sum keeps NaN and Infinity', async () => {
    const input = table({ i: 'integer', f: 'float', d: 'decimal' }, [
      [1, 0.5, new Decimal('0.10000000000000000001')],
      [null, null, Infinity],
      [2, 2, 1],
    ]);
    const step = aggregate({ fields: { i: { mean: 'i' }, f: { mean: 'f' }, d: { sum: 'd' } } });
    expect(rowsOf(await collect(through(step, input)))).toEqual([[1.5, 1.25, Infinity]]);
  });

  test('a list too large for a cell is refused', async () => {
    const input = table({ v: 'string' }, Array(33).fill(['x'.repeat(1 << 20)]), 1);
    const running = collect(through(aggregate({ fields: { all: { array: 'v' } } }), input));
    await expect(running).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', where: { field: 'all' } });
  });
});

describe('join', () => {
  const users = table({ id: { type: 'integer', primaryKey: true }, name: 'string' }, [
    [1, 'Aiko'],
    [2, 'Bruno'],
  ]);
  const orders = table({ user: 'decimal', name: 'string', price: { type: 'decimal', nullable: false } }, [
    [1, 'pen', 0.1],
    [1.5, 'ink', 5],
    [1, 'pad', 0.2],
  ]);

  test.each(MEMORIES)('aggregates the matches of each row (memory %s)', async (memory) => {
    const fields = { user: { count: true }, spent: { sum: 'price' }, item: 'name' } as const;
    const result = await joined(join({ on: { id: 'user' }, fields, memory }), users, orders);
    expect(result.fields).toMatchObject([{ primaryKey: true }, {}, { name: 'user' }, { name: 'spent' }, {}]);
    expect(rowsOf(result.batches)).toEqual([
      [1, 'Aiko', 2, 0.3, 'pen'],
      [2, 'Bruno', null, null, null],
    ]);
  });

  test('drops the promises that its rows no longer keep', async () => {
    const { fields } = await joined(join({ on: { id: 'user' }, fields: ['price'] }), users, orders);
    expect(fields.map(({ primaryKey, nullable }) => primaryKey ?? nullable)).toEqual([undefined, undefined, undefined]);
  });

  test('refuses a name that both tables have', async () => {
    await expect(joined(join({ on: { id: 'user' } }), users, orders)).rejects.toThrow('Both tables have "name".');
  });

  test('refuses keys that could never match, unless one table has none', async () => {
    const codes = (inferred: boolean, rows: Value[][]) => table({ id: { type: 'string', inferred } }, rows);
    const step = join({ on: 'id' });
    await expect(joined(step, users, codes(false, []))).rejects.toThrow(/type integer.*type string/);
    await expect(joined(step, users, codes(true, [['001']]))).rejects.toThrow(/type integer.*type string/);
    expect(rowsOf((await joined(step, users, codes(true, [[null]]))).batches)).toHaveLength(2);
  });

  test.each(MEMORIES)('passes on the bad rows of both tables (memory %s)', async (memory) => {
    const spoilt = (input: typeof users, reason: string) => ({
      ...input,
      batches: [input.batches[0].withBadRows([{ position: 9, reason, content: '' }])],
    });
    const step = join({ on: { id: 'user' }, fields: [], memory });
    const { batches } = await joined(step, spoilt(users, 'left'), spoilt(orders, 'right'));
    expect(batches.flatMap(({ badRows }) => badRows.map(({ reason }) => reason))).toEqual(['right', 'left']);
  });

  test.each([1, undefined])('gives a key with very many matches in small batches (memory %s)', async (memory) => {
    const many = range(0, 20_000).map((n) => [n % 2 ? 2 : 1, n]);
    const { batches } = await joined(join({ on: 'id', memory }), users, table({ id: 'integer', n: 'integer' }, many));
    expect(rowsOf(batches).map(([id, , n]) => [id, n])).toEqual(many.toSorted((a, b) => a[0] - b[0]));
    expect(Math.max(...batches.map(({ length }) => length))).toBeLessThan(5000);
  });
});

describe('beyond memory', () => {
  // More than a spool keeps in memory, and more runs than are merged at once.
  const rows = range(0, 60_000).map((n) => [(n * 7919) % 20_011, n % 5 ? `${n}`.repeat(40) : null, n % 1000]);
  const input = table({ key: 'integer', text: 'string', n: 'integer' }, rows);
  const fields = { sum: { sum: 'n' }, last: { last: 'text' }, kinds: { countDistinct: 'text' } } as const;
  const steps: Record<string, (memory?: number) => Step> = {
    sort: (memory) => sort('key', { memory }),
    dropDuplicates: (memory) => dropDuplicates(['text', 'n'], { memory }),
    aggregate: (memory) => aggregate({ by: 'key', fields, memory }),
    'aggregate of long groups': (memory) => aggregate({ by: 'text', fields, memory }),
  };
  const openFiles = () => readdirSync('/dev/fd').length;

  test.each(Object.entries(steps))('%s gives what it does in memory', async (_, make) => {
    const textOf = async (step: Step) => rowsOf(await collect(through(step, input))).join('\n');
    expect((await textOf(make(20_000))) === (await textOf(make()))).toBe(true);
  });

  test.each(Object.entries(steps))('%s stops at a signal, and closes its files', async (_, make) => {
    const before = openFiles();
    const controller = new AbortController();
    let opened = 0;
    function* batches() {
      yield* input.batches;
      opened = openFiles() - before;
      setImmediate(() => controller.abort());
    }
    const running = collect(through(make(20_000), { ...input, batches: batches() }, controller.signal));
    await expect(running).rejects.toMatchObject({ code: 'ABORTED' });
    expect([opened > 0, openFiles() - before]).toEqual([true, 0]);
  });
});

test.each<[() => unknown, string]>([
  [() => sort([]), 'sort needs at least one field'],
  [() => sort({ field: 'a', order: 'down' as 'desc' }), 'Use asc, desc.'],
  [() => sort('a', { memory: 0 }), 'memory must be a number of bytes'],
  [() => sort('A').start([{ name: 'a', type: 'date' }]), 'Did you mean "a"?'],
  [() => dropDuplicates('a', { kep: 'last' } as object), 'There is no option "kep"'],
  [() => aggregate({}), 'needs by, fields or both'],
  [() => aggregate({ fields: { x: { median: 'a' } as never } }), 'The functions are count,'],
  [() => aggregate({ fields: { x: { sum: 'a' } } }).start([{ name: 'a', type: 'date' }]), 'sum needs numbers'],
  [() => aggregate({ by: 'a', fields: { a: { count: true } } }).start([{ name: 'a', type: 'date' }]), 'Two fields'],
  [() => join({ with: source('other.csv'), on: {} }), 'join needs at least one field'],
])('a mistake in the settings is refused: %#', (make, message) => {
  expect(make).toThrow(message);
});
