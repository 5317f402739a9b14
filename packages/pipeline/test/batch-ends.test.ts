// What a pipeline gives must not depend on where its batches end, nor on when a function's objects are looked at.
import {
  aggregate,
  batcher,
  batchStep,
  column,
  concatenate,
  derive,
  filter,
  fromRecords,
  phase,
  pipeline,
  target,
} from 'decant';
import { describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { csv, written } from './helpers.ts';

const SPELLINGS = {
  amount: ['"$1,000.50"', '$2.00', 'N/A', '$3.10'],
  day: ['25/12/2020', '01/02/2020', '', '03/04/2020'],
  flag: ['TRUE', 'false', '', 'False'],
  ratio: ['1e3', '2.50', '', '0.10'],
  at: ['2020-01-01T10:00:00+09:00', '2020-01-01T10:00:00.500Z', '', '2020-01-02T00:00:00-03:00'],
};
const NAMES = Object.keys(SPELLINGS);
const HEADER = `id,${NAMES}`;
const LINES = [0, 1, 2, 3].map((row) => `${row},${NAMES.map((name) => SPELLINGS[name][row])}`);
const tableOf = (lines) => `${[HEADER, ...lines].join('\n')}\n`;

/** What the steps write, which must be the same for every size of batch. */
async function inAnyBatches(content, steps) {
  const outputs = new Set<string>();
  for (const size of [1, 2, 100]) outputs.add(await written([csv(content), batcher(size), ...steps()]));
  expect(outputs.size).toBe(1);
  return [...outputs][0];
}

describe('whatever the batches', () => {
  test('columns that are left alone keep their spelling when rows are reordered or regrouped', async () => {
    const steps = () => [(row) => row, batcher(3), batchStep((rows) => rows.reverse())];
    expect(await inAnyBatches(tableOf(LINES), steps)).toBe(tableOf(LINES.toReversed()));
  });

  test.each([
    [null, '0,1000.50,2020-12-25,true,1000,2020-01-01T10:00:00+09:00'],
    ['x', '0,1000.5,2020-12-25,true,1000,2020-01-01T10:00:00+09:00'],
    [1 / 3, '0,1000.5,2020-12-25,true,1000,2020-01-01T10:00:00+09:00'],
  ])('one cell that becomes %s leaves its column spelt in one way', async (value, first) => {
    const edit = (row) => (row.id === 1 ? { ...row, ...Object.fromEntries(NAMES.map((name) => [name, value])) } : row);
    expect((await inAnyBatches(tableOf(LINES), () => [edit])).split('\n')[1]).toBe(first);
  });

  test('a declared instant keeps its offset beside one that is changed', async () => {
    const edit = (row) => (row.id === 1 ? { ...row, at: row.at.add({ hours: 1 }) } : row);
    const steps = [csv(tableOf(LINES)), phase('P', { at: column.timestamp() }, [edit])];
    expect(await written(steps, { folder: scratch()() })).toMatch(/10:00:00\+09:00\n.*T11:00:00.5Z\n/);
  });

  test('a result is taken as it is when the function gives it', async () => {
    const steps = () => {
      const [state, seen, day] = [{ total: 0 }, [], new Date(0)];
      return [
        (row) => Object.assign(state, { total: state.total + row.n }),
        derive('seen', ({ total }) => seen.push(total) && seen),
        (row) => Object.assign(row, { day: day.setUTCDate(row.total + 1) && day }),
      ];
    };
    expect(await inAnyBatches('n\n1\n2\n', steps)).toBe(
      'total,seen,day\n1,[1],1970-01-02T00:00:00.000Z\n3,"[1,3]",1970-01-04T00:00:00.000Z\n',
    );
  });

  test('a row that a function holds on to is not edited by the next step', async () => {
    const steps = () => {
      let last = { n: 0 };
      const rise = async (row) => {
        await new Promise((resolve) => setTimeout(resolve, 2));
        row.rise = row.n - last.n;
        last = row;
        return row;
      };
      return [rise, (row) => Object.assign(row, { n: 0 })];
    };
    expect(await inAnyBatches('n\n1\n3\n6\n', steps)).toBe('n,rise\n0,1\n0,2\n0,3\n');
  });
});

test("filter and derive don't pass on their function's edits", async () => {
  const edit = (row) => ++row.n;
  expect(await written([csv('n\n1\n'), (row) => row, filter(edit), derive('m', edit)])).toBe('n,m\n1,2\n');
});

test.each([
  [(row) => row, 'name,2024,2023,note'],
  [(row) => ({ ...row, total: 3, 2025: 0 }), 'name,2024,2023,note,total,2025'],
  [({ name, note, ...years }) => ({ region: name, ...years }), 'region,2024,2023'],
])('fields with numbers for names keep their places (%#)', async (step, header) => {
  expect((await written([csv('name,2024,2023,note\na,1,2,b\n'), step])).split('\n')[0]).toBe(header);
});

test.each([
  [(row) => row, ['a', 'b']],
  [(row) => [row, row], []],
  [({ a }) => ({ a }), []],
  [(row) => ({ ...row, b: row.b === 1 ? null : row.b }), []],
])('a key stays only while it is one (%#)', async (step, key) => {
  const to = scratch()('out.db#t');
  const fields = ['a', 'b'].map((name) => ({ name, type: 'integer', primaryKey: true }));
  await pipeline([
    fromRecords(
      [1, 2, 3].map((b) => ({ a: 1, b })),
      { schema: fields },
    ),
    step,
    target(to),
  ]).run();
  expect((await readAll(to)).fields.flatMap(({ name, primaryKey }) => (primaryKey ? name : []))).toEqual(key);
});

describe('a blank column', () => {
  test.each(['n,day,more\n', 'n,day,more\n,,x\n'])(
    'takes the type that another table has for it (%#)',
    async (blank) => {
      for (const tables of [
        [blank, 'n,day\n1,2020-01-01\n'],
        ['n,day\n1,2020-01-01\n', blank],
      ]) {
        const to = scratch()('out.db#t');
        await pipeline([concatenate(...tables.map((table) => csv(table))), target(to)]).run();
        expect((await readAll(to)).fields.map(({ type }) => type)).toEqual(['integer', 'date', 'string']);
      }
    },
  );

  test('can be summed, though text cannot', async () => {
    const total = aggregate({ fields: { rows: { count: true }, total: { sum: 'n' } } });
    expect(await written([csv('id,n\n'), total])).toBe('rows,total\n0,\n');
    expect(await written([csv('id,n\n1,\n'), total])).toBe('rows,total\n1,\n');
    await expect(written([csv('id,n\n1,x\n'), total])).rejects.toThrow('sum needs numbers');
  });
});

test.each(['csv', 'json'])('a column of several types keeps each through a checkpoint in %s', async (saveFormat) => {
  const values = [1, '1', true, 'true', '', 'x', null];
  const steps = [fromRecords(values.map((value) => ({ value, id: 1 }))), phase('A', {}), phase('B', {})];
  const output = await written(steps, { folder: scratch()(), saveFormat }, 'json');
  expect(JSON.parse(output).map(({ value }) => value)).toEqual(values);
});
