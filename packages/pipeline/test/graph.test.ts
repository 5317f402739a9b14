import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import {
  batcher,
  branch,
  concatenate,
  filter,
  fromRecords,
  join,
  openStore,
  passthrough,
  pipeline,
  route,
  rowStep,
  sample,
  sort,
  source,
  stages,
  target,
} from 'decant';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BINARY, decant, readAll, scratch } from '../../../test/helpers.ts';
import { csv, numbers, sink, text, ticker, written } from './helpers.ts';

describe('a layout', () => {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => passthrough(name));

  test.each([
    ['Step "a": It is not in the last stage, but has no outputs', () => stages([a], [b])],
    ['Step "b": It is in the last stage, but has outputs', () => stages([route(a, b)], [route(b, c)])],
    ['Step "a": Its output "c" is not in the next stage', () => stages([route(a, b, c)], [route(b, c)], [c])],
    ['Step "d": No step of stage 1 leads to it', () => stages([route(a, b)], [b, d])],
    ['A branch must be an array of at least one step', () => branch([a], [])],
    ['A location is a step inside source() or target()', () => 'out.csv'],
    ['Step "x.csv": It is a source, so the rows of "a" would go nowhere', () => branch([a, source('x.csv')])],
  ])('is refused when it is made: %s', (message, layout) => {
    expect(() => pipeline([numbers(1), layout()])).toThrow(message);
  });

  test('with nothing to give it rows is refused before a target is touched', async () => {
    const path = scratch();
    await expect(pipeline([a, target(path('out.csv'))]).run()).rejects.toThrow('Step "a": Nothing gives it rows');
    expect(readdirSync(path())).toEqual([]);
  });

  test('of stages fans out and in, and runs a step that is listed twice twice', async () => {
    const [from, left, right] = [numbers(2), sink(), sink()];
    const double = (row) => ({ n: row.n * 2 });
    const negate = (row) => ({ n: -1 - row.n });
    const layout = stages(
      [route(from, double, negate)],
      [route(double, left), route(double, right), route(negate, right)],
      [left, right],
    );
    const { steps } = await pipeline([layout]).run();
    expect(left.rows.map(({ n }) => n)).toEqual([0, 2]);
    expect(right.rows.map(({ n }) => n)).toEqual([0, 2, -1, -2]);
    expect(steps.map(({ name, rowsIn, rowsOut }) => `${name} ${rowsIn} ${rowsOut}`)).toEqual([
      'source 0 2',
      'double 2 2',
      'double 2 2 2',
      'negate 2 2',
      'sink 2 0',
      'sink 2 4 0',
    ]);
  });

  test('is drawn with no password, and with names as text', () => {
    const odd = rowStep((row) => row, { name: '"]; <b>' });
    const chart = pipeline([source('postgres://me:secret@db/shop#t'), branch([odd], [a]), target('o.csv')]).mermaid();
    expect(chart).not.toContain('secret');
    expect(chart.split('\n').slice(2)).toEqual([
      '  s2["#34;#93;#59; #60;b#62;"]',
      '  s3["a"]',
      '  s4[("o.csv")]',
      '  s1 --> s2',
      '  s1 --> s3',
      '  s2 --> s4',
      '  s3 --> s4',
    ]);
  });
});

test("a branch doesn't see another's edits, however deep", async () => {
  const seen = sink();
  const spoil = (row) => {
    row.tags.push('spoilt');
    row.id = 0;
    return row;
  };
  const input = fromRecords([{ id: 1, tags: ['a'] }]);
  await pipeline([input, (row) => row, branch([spoil], [(row) => setTimeout(5, row), seen])]).run();
  expect(seen.rows).toEqual([{ id: 1, tags: ['a'] }]);
});

test('any graph of branches gives what its steps would one after another', async () => {
  const leaves = {
    add: [() => (row) => ({ n: row.n + 1 }), (all) => all.map((n) => n + 1)],
    odd: [() => filter(({ n }) => n % 2), (all) => all.filter((n) => n % 2)],
    sort: [() => sort('n'), (all) => all.toSorted((x, y) => x - y)],
    first: [() => sample({ first: 9 }), (all) => all.slice(0, 9)],
    batch: [() => batcher(3), (all) => all],
    slow: [() => rowStep(async (row) => row, { concurrency: 3 }), (all) => all],
  };
  const { list } = fc.letrec((tie) => ({
    list: fc.array(tie('item'), { minLength: 1, maxLength: 3 }),
    item: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...Object.keys(leaves)),
      fc.array(tie('list'), { minLength: 2, maxLength: 2 }),
    ),
  }));
  const build = (items) => items.map((item) => (Array.isArray(item) ? branch(...item.map(build)) : leaves[item][0]()));
  const model = (items, input) =>
    items.reduce(
      (all, item) => (Array.isArray(item) ? item.flatMap((each) => model(each, all)) : leaves[item][1](all)),
      input,
    );
  await fc.assert(
    fc.asyncProperty(list, async (items) => {
      const out = sink();
      await pipeline([numbers(20), batcher(2), ...build(items), out]).run();
      expect(out.rows.map(({ n }) => n)).toEqual(model(items, [...Array(20).keys()]));
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('two branches of one source can be joined', async () => {
  const out = sink();
  const squares = (row) => ({ n: row.n, square: row.n ** 2 });
  await pipeline([numbers(50), batcher(1), branch([passthrough()], [squares]), join({ on: 'n' }), out]).run();
  expect(out.rows.at(-1)).toEqual({ n: 49, square: 2401 });
});

test('a slow step holds back the source, even across a fork', async () => {
  const from = ticker(60);
  let lead = 0;
  const slow = async (row) => {
    lead = Math.max(lead, from.made - row.n);
    return setTimeout(2, row);
  };
  await pipeline([from, (row) => row, branch([sink()], [slow])]).run();
  expect(lead).toBeGreaterThan(1);
  expect(lead).toBeLessThan(10);
});

test('concurrent calls overlap, across batches too, and keep the order', async () => {
  const out = sink();
  let [active, most] = [0, 0];
  const wait = async (row) => {
    most = Math.max(most, ++active);
    await setTimeout(20 - (row.n % 4) * 5);
    active--;
    return row;
  };
  await pipeline([numbers(24), batcher(2), rowStep(wait, { concurrency: 4 }), out]).run();
  expect([most, out.rows.map(({ n }) => n)]).toEqual([4, [...Array(24).keys()]]);
});

describe('the first error', () => {
  test('names the step and the source row, and aborts every target', async () => {
    const path = scratch({ 'in.csv': 'n\n3\n1\n2\n', 'kept.csv': 'n\n9\n' });
    const failure = new Error('No twos.');
    const picky = (row) => (row.n === 2 ? Promise.reject(failure) : row);
    const ends = branch([target(path('kept.csv'), { mode: 'append' })], [sort('n'), picky, target(path('a.db#t'))]);
    await expect(pipeline([source(path('in.csv')), ends]).run()).rejects.toMatchObject({
      code: 'STEP_FAILED',
      message: `Step "picky", ${path('in.csv')}, line 4: No twos.`,
      cause: failure,
    });
    expect([readdirSync(path()), text(path('kept.csv'))]).toEqual([['in.csv', 'kept.csv'], 'n\n9\n']);
  });

  test('stops an endless source, and does not wait for a stalled step', async () => {
    const from = ticker();
    let signal: AbortSignal;
    const stalled = (_, context) => {
      signal = context.signal;
      return new Promise(() => {});
    };
    const failing = () => setTimeout(10).then(() => Promise.reject(new Error('Broken.')));
    await expect(pipeline([from, branch([stalled], [failing])]).run()).rejects.toThrow('Step "failing": Broken.');
    expect([from.isClosed, signal.aborted]).toEqual([true, true]);
  });

  test('of a target names the row, and leaves the others unwritten', async () => {
    const path = scratch();
    const strict = target(path('b.csv'), { fields: [{ name: 'n', type: 'integer' }] });
    const running = pipeline([csv('n\n1\nx\ny\n'), branch([target(path('a.csv'))], [(row) => row, strict])]).run();
    await expect(running).rejects.toThrow('in.csv, line 3, field "n": "x" is not an integer');
    expect(readdirSync(path())).toEqual([]);
  });

  test('of a target advises no option that a pipeline lacks', async () => {
    const strict = target(scratch()('a.csv'), { fields: [{ name: 'n', type: 'integer' }] });
    await expect(pipeline([csv('n\nx\n'), strict]).run()).rejects.toThrow(/line 2.*a\.csv: "x" is not an integer\.$/);
  });

  test('can be that a target exists, and then no step runs', async () => {
    const from = ticker(1);
    const path = scratch({ 'a.csv': 'n\n1\n' });
    await expect(pipeline([from, branch([sink()], [target(path('a.csv'))])]).run()).rejects.toThrow('already exists');
    expect(from.made).toBe(0);
  });
});

test('Ctrl-C stops every step and writes nothing', async () => {
  const path = scratch({
    'p.ts': `import { pipeline, target } from 'decant';
      const endless = { *process() { console.log('running'); for (let n = 0; ; n++) yield [{ n }]; } };
      export default pipeline([endless, target('out.csv', { fields: [{ name: 'n', type: 'integer' }] })]);`,
  });
  const child = spawn(process.execPath, [BINARY, 'run', 'p.ts'], { cwd: path() });
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect([(await once(child, 'exit'))[0], readdirSync(path())]).toEqual([130, ['p.ts']]);
});

test('a target in the middle writes its rows and hands them on, and sheets keep their order', async () => {
  const book = scratch()('book.xlsx');
  const late = (row) => setTimeout(5, row);
  await pipeline([
    numbers(3),
    branch([late, target(`${book}#first`), sample({ first: 1 }), target(`${book}#second`)], [target(`${book}#third`)]),
  ]).run();
  const store = await openStore(book);
  expect(await store.datasetNames()).toEqual(['first', 'second', 'third']);
  await store.close();
  expect([(await readAll(`${book}#first`)).rows.length, (await readAll(`${book}#second`)).rows]).toEqual([3, [[0]]]);
});

test('tables are united by name, each field as a type that holds both', async () => {
  const [first, second] = [csv('id;day;pay\n1;25.12.2020;1,5\n'), csv('pay,id,day,more\n2,x,2021-01-02,true\n')];
  expect(await written([first, concatenate(second)])).toBe('id,day,pay,more\n1,2020-12-25,1.5,\nx,2021-01-02,2,true\n');
});

test('a pipeline runs again, and reads a named source as it would its own', async () => {
  const path = scratch({ 'jan.csv': 'zip\n1\n', 'feb.csv': 'zip\n2\n' });
  const loading = pipeline([
    source(path('jan.csv'), { types: { zip: 'string' } }),
    target(path('all.ndjson'), { mode: 'append' }),
  ]);
  await loading.run();
  await loading.run(path('feb.csv'));
  expect(text(path('all.ndjson'))).toBe('{"zip":"1"}\n{"zip":"2"}\n');
});

describe('decant run', () => {
  const FILES = {
    'in.csv': 'id\n1\n2\n',
    'factor.ts': 'export const times = (a: number, b: number): number => a * b;',
    'p.ts': `import { pipeline, target } from 'decant';
      import { times } from './factor';
      const scale = (row, context) => ({ id: times(row.id, context.get('by')), note: context.get('note') });
      export default pipeline([scale, target('out.db')], { vars: { by: 1 } });`,
  };

  test('takes TypeScript, a source and variables, and reports each step', async () => {
    const path = scratch(FILES);
    const { code, stderr } = await decant(['run', 'p.ts', 'in.csv', '--var', 'by=10', '--var', 'note=a=b'], {
      cwd: path(),
    });
    expect([code, (await readAll(path('out.db#in'))).rows]).toEqual([
      0,
      [
        [10, 'a=b'],
        [20, 'a=b'],
      ],
    ]);
    expect(stderr).toMatch(/^scale +2 +2 +\d\.\d\d$/m);
  });

  test('logs data and SQL to a file, while the level silences the terminal', async () => {
    const path = scratch(FILES);
    const flags = ['--print-data', '1', '--print-sql', '--log-file', 'run.log', '--log-level', 'silent'];
    expect(await decant(['run', 'p.ts', 'in.csv', ...flags], { cwd: path() })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
    const log = text(path('run.log'));
    expect(log).toContain('[scale] {"id":1,"note":null}');
    expect(log).not.toContain('"id":2');
    expect(log).toMatch(/\[SQLite\] INSERT/);
  });

  test.each(['p.js', 'p.mjs'])('takes %s, and draws it without running it', async (file) => {
    const path = scratch({
      [file]: "import { pipeline, target } from 'decant';\nexport default pipeline([target('o.csv')]);",
    });
    const { stdout } = await decant(['run', file, 'in.csv', '--mermaid'], { cwd: path() });
    expect([stdout.endsWith('s1 --> s2\n'), existsSync(path('o.csv'))]).toEqual([true, false]);
  });

  test.each([
    ['export default 1;', [], 2, 'Its default export is not a pipeline'],
    ['export default (;', [], 2, "It can't be loaded"],
    [FILES['p.ts'], ['--var', 'by=many'], 2, 'must be a number'],
    [FILES['p.ts'].replace('row.id', 'row.no.such'), [], 1, 'Step "scale", in.csv, line 2'],
  ])('says what is wrong (%#)', async (script, flags, code, message) => {
    const result = await decant(['run', 'p.ts', 'in.csv', ...flags], { cwd: scratch({ ...FILES, 'p.ts': script })() });
    expect([result.code, result.stderr]).toEqual([code, expect.stringContaining(message)]);
  });
});

test.each([
  ['() => new Promise(() => {})', [], 'a promise that nothing will settle'],
  ['(row) => row', ['--var', 'id=9007199254740993'], 'must be a number'],
])('decant run refuses %s %s', async (step, flags, message) => {
  const script = `import { pipeline, target } from 'decant';
    export default pipeline([${step}, target('out.csv')], { vars: { id: 1 } });`;
  const path = scratch({ 'in.csv': 'n\n1\n', 'p.ts': script });
  const { code, stderr } = await decant(['run', 'p.ts', 'in.csv', ...flags], { cwd: path() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
