import { setTimeout } from 'node:timers/promises';
import {
  batcher,
  batchStep,
  contextStep,
  Decimal,
  dataframeStep,
  derive,
  filter,
  flatten,
  fromRecords,
  pipeline,
  print,
  rowStep,
  target,
} from 'decant';
import { describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { csv, numbers, sink, ticker, written } from './helpers.ts';

const SPELT = 'id;day;pay;ok\n1;25.12.2020;1.234,50;TRUE\n2;26.12.2020;7,00;FALSE\n';

async function fieldsAfter(...steps) {
  let seen = [];
  const start = (fields) => {
    seen = fields;
    return { fields, process: (batch) => batch };
  };
  await pipeline([...steps, { name: 'probe', start }]).run({ logLevel: 'silent' });
  return seen.map(({ name, type }) => `${name} ${type}`).join(', ');
}

describe('a row step', () => {
  test('leaves the spelling of the columns that it does not change', async () => {
    expect(await written([csv(SPELT), (row) => ({ ...row, id: row.id + 10 }), (row) => row])).toBe(
      'id,day,pay,ok\n11,25.12.2020,"1.234,50",TRUE\n12,26.12.2020,"7,00",FALSE\n',
    );
  });

  test.each([1, 2])('that changes one cell gives its whole column one spelling (batches of %i)', async (size) => {
    const mend = (row) => (row.id === 2 ? { ...row, pay: 8.25, day: '2021-01-01' } : row);
    expect(await written([csv(SPELT), batcher(size), mend])).toBe(
      'id,day,pay,ok\n1,2020-12-25,1234.50,TRUE\n2,2021-01-01,8.25,FALSE\n',
    );
  });

  test.each([
    ['1.50', () => 2, 'decimal'],
    ['1.50', (v) => v * 1.1, 'float'],
    ['1', (v) => v / 2, 'float'],
    ['1', () => 2n ** 70n, 'integer'],
    ['1.5', () => new Decimal('0.12345678901234567891'), 'decimal'],
    ['abc', () => '2020-01-01', 'string'],
    ['abc', () => 1, 'integer'],
    ['10:00:00', () => '11:00:00', 'time'],
    ['2020-01-01', () => null, 'date'],
    ['2020-01-01', () => 'soon', 'string'],
    ['1', () => ({ a: 1 }), 'json'],
  ])('gives a changed column a type that holds its values (%s, %s)', async (cell, change, type) => {
    expect(await fieldsAfter(csv(`v\n${cell}\n`), (row) => ({ v: change(row.v) }))).toBe(`v ${type}`);
  });

  test('can add a field or change a type in its very last row', async () => {
    const late = (row) => (row.n === 9999 ? { n: 'last', extra: true } : row);
    const lines = (await written([numbers(10_000), late], {}, 'ndjson')).trim().split('\n');
    expect([lines[0], lines.at(-1)]).toEqual(['{"n":0,"extra":null}', '{"n":"last","extra":true}']);
  });

  test('drops a row with null, and gives several as an array, each its own object', async () => {
    const twice = (row) => (row.n === 0 ? null : [row, row]);
    let count = 0;
    expect(await written([numbers(2), twice, (row) => Object.assign(row, { copy: ++count })])).toBe(
      'n,copy\n1,1\n1,2\n',
    );
  });

  test('keeps the fields of a table that has no rows left', async () => {
    expect(await written([csv(SPELT), () => null, (row) => row])).toBe('id,day,pay,ok\n');
  });

  test.each([
    [() => undefined, 'It gave nothing in place of a row'],
    [() => [Promise.resolve({})], 'It gave a Promise in place of a row. Await it first'],
    [() => ({ v: new Map() }), 'A Map is not a value that a table can hold'],
  ])('that gives no row fails whatever the policy (%#)', async (step, message) => {
    const error = await written([csv('v\n1\n'), step], { onError: 'drop' }).catch((thrown) => thrown);
    expect([error.message, error.where.line]).toEqual([expect.stringContaining(message), 2]);
  });

  test('streams into a target whose fields are given', async () => {
    const path = scratch()('out.csv');
    const fields = [{ name: 'n', type: 'integer' }];
    await pipeline([ticker(3), (row) => ({ n: `${row.n}` }), target(path, { fields })]).run();
    expect((await readAll(path)).rows).toEqual([[0], [1], [2]]);
  });
});

describe('the error policy', () => {
  const spoil = (row) => {
    row.tags.push('edited');
    if (row.n % 2) throw new Error('Odd.');
    return row;
  };
  const run = async (onError) => {
    const [out, events] = [sink(), []];
    const input = fromRecords([0, 1, 2, 3].map((n) => ({ n, tags: [] })));
    const onEvent = ({ kind, step, row }) => events.push(`${kind} ${step} ${row}`);
    const error = await pipeline([input, spoil, out])
      .run({ onError, onEvent, logLevel: 'silent' })
      .then(
        () => undefined,
        ({ message }) => message,
      );
    return { rows: out.rows.map(({ n, tags }) => `${n}${tags}`), events, error };
  };

  test('collect finds every error, and then fails', async () => {
    expect(await run('collect')).toEqual({
      rows: ['0edited', '2edited'],
      events: ['error spoil 2', 'error spoil 4'],
      error: 'Step "spoil", records, row 2: Odd. That is the first of 2 errors.',
    });
  });

  test('warn keeps the row as it was before the step', async () => {
    expect(await run('warn')).toEqual({
      rows: ['0edited', '1', '2edited', '3'],
      events: ['warning spoil 2', 'warning spoil 4'],
    });
  });

  test('drop leaves it out', async () => {
    expect(await run('drop')).toEqual({ rows: ['0edited', '2edited'], events: ['dropped spoil 2', 'dropped spoil 4'] });
  });

  test('stop is the default', async () => {
    expect(await run(undefined)).toEqual({ rows: [], events: [], error: 'Step "spoil", records, row 2: Odd.' });
  });

  test("covers rows that can't be read, but not mistakes in the program", async () => {
    const ragged = `a,b\n${'1,2\n'.repeat(9)}1,2,3\n4,5\n`;
    expect((await written([csv(ragged), (row) => row], { onError: 'drop' })).split('\n')).toHaveLength(12);
    await expect(written([csv(ragged), (row) => row], { onError: 'warn' })).rejects.toThrow('line 11');
    await expect(written([numbers(1), new Function('return missing')], { onError: 'drop' })).rejects.toThrow(
      'missing is not defined',
    );
  });

  test('gives concurrent calls each its own row', async () => {
    const events = [];
    const step = rowStep((row, context) => setTimeout(10 - row.n * 4).then(() => context.drop(`was ${row.n}`)), {
      concurrency: 3,
    });
    await pipeline([numbers(3), step]).run({
      logLevel: 'silent',
      onEvent: ({ message, row }) => events.push(`${row} ${message}`),
    });
    expect(events.sort()).toEqual(['1 was 0', '2 was 1', '3 was 2']);
  });
});

describe('a batch step', () => {
  test('gets the whole table, and its rows keep their place through a sort and a spread', async () => {
    const reverse = batchStep((rows) => rows.toReversed().map((row) => ({ ...row, of: rows.length })));
    const first = (row) => Promise.reject(new Error(`${row.n} of ${row.of}`));
    await expect(pipeline([numbers(10_000), reverse, first]).run()).rejects.toThrow('row 10000: 9999 of 10000');
  });

  test('must account for a change in the number of rows', async () => {
    const rest = (rows) => rows.slice(1);
    await expect(written([numbers(3), batchStep(rest)])).rejects.toThrow(
      'Step "rest": It was given 3 rows, and gave 2',
    );
    expect(await written([numbers(3), batchStep(rest, { checkSize: false })])).toBe('n\n1\n2\n');
    expect(
      await written([numbers(2), batchStep((rows, context) => context.drop('First.', rows[0]) ?? rest(rows))]),
    ).toBe('n\n1\n');
  });

  test('that gives no array, or throws, stops the run whatever the policy', async () => {
    await expect(written([numbers(1), batchStep(() => {})], { onError: 'drop' })).rejects.toThrow(
      'in place of an array',
    );
    await expect(written([numbers(1), batchStep(() => JSON.parse('{'))], { onError: 'warn' })).rejects.toThrow('JSON');
  });
});

test('a dataframe step takes and gives an Arquero table', async () => {
  const step = dataframeStep((table) => table.groupby('k').count().orderby('k'));
  expect(await written([csv('k\nb\na\nb\n'), step])).toBe('k,count\na,1\nb,2\n');
  await expect(written([numbers(1), dataframeStep((table) => table.objects())])).rejects.toThrow(
    'did not give an Arquero table',
  );
});

describe('a processor', () => {
  test.each([[[]], [[(row) => row]]])('gets batches of the size asked for, and finishes once (%#)', async (before) => {
    class Sizes {
      #sizes = [];
      process(rows) {
        this.#sizes.push(rows.length);
      }
      finish() {
        return this.#sizes.map((size) => ({ size }));
      }
    }
    expect(await written([numbers(10_000), ...before, batcher(3000), new Sizes()])).toBe(
      'size\n3000\n3000\n3000\n1000\n',
    );
  });

  test('may hold rows back, which still know their place', async () => {
    const held = [];
    const holder = { process: (rows) => void held.push(...rows), finish: () => held.toReversed() };
    await expect(pipeline([numbers(5), batcher(2), holder, () => Promise.reject('No.')]).run()).rejects.toThrow(
      'row 5: No.',
    );
  });

  test('keeps the order of concurrent batches, and names the batch that fails', async () => {
    const slow = { concurrency: 3, process: (rows) => setTimeout(12 - rows[0].n * 2, rows) };
    expect(await written([numbers(6), batcher(2), slow])).toBe('n\n0\n1\n2\n3\n4\n5\n');
    const failing = { name: 'post', process: (rows) => (rows[0].n === 2 ? Promise.reject(new Error('Down.')) : rows) };
    await expect(written([numbers(6), batcher(2), failing])).rejects.toThrow(
      'Step "post", records, row 3: Down. (In the batch of 2 rows',
    );
  });
});

test('a context step runs between all the rows before it and all those after', async () => {
  const add = (row, context) => context.set('sum', context.get('sum') + row.n) ?? row;
  const steps = [
    add,
    contextStep((context) => context.set('mean', context.get('sum') / 3)),
    derive('off', (row, context) => row.n - context.get('mean')),
  ];
  expect(await written([numbers(3), batcher(1), ...steps], { vars: { sum: 0 } })).toBe('n,off\n0,-1\n1,0\n2,1\n');
});

test('filter and derive leave the other columns alone, and a typed derive refuses what its type would lose', async () => {
  expect(await written([csv(SPELT), filter(({ ok }) => ok), derive('id', ({ id }) => `no. ${id}`)])).toBe(
    'id,day,pay,ok\nno. 1,25.12.2020,"1.234,50",TRUE\n',
  );
  await expect(written([csv(SPELT), derive('half', ({ id }) => id / 2, { type: 'integer' })])).rejects.toThrow(
    'line 2, field "half": "0.5" is not an integer',
  );
});

describe('flatten', () => {
  const nested = () =>
    fromRecords([
      { id: 1, a: null, z: { y: 1 } },
      { id: 2, a: { b: { c: 1 }, list: [1] }, z: { y: 2 } },
    ]);

  test('opens every object, in whichever batch it first shows, and leaves lists', async () => {
    expect(await fieldsAfter(nested(), batcher(1), flatten())).toBe(
      'id integer, z__y integer, a__b__c integer, a__list json',
    );
  });

  test('opens one column, or one level', async () => {
    expect(await fieldsAfter(nested(), flatten('a', { deep: false }))).toBe(
      'id integer, a__b json, a__list json, z json',
    );
    await expect(fieldsAfter(nested(), flatten('A'))).rejects.toThrow('Did you mean "a"');
  });

  test('refuses two values for one name', async () => {
    await expect(written([fromRecords([{ a: { b: 1 }, a__b: 2 }]), flatten()])).rejects.toThrow('row 1, field "a__b"');
  });
});

test('print logs the first rows and hands all on', async () => {
  const lines = [];
  const onLog = ({ step, level, message }) => step === 'print' && level === 'status' && lines.push(message);
  expect([await written([numbers(3), print(1)], { onLog }), lines]).toEqual(['n\n0\n1\n2\n', ['{"n":0}']]);
});
