import { existsSync, writeFileSync } from 'node:fs';
import {
  checkUnique,
  column,
  copy,
  diffPhases,
  fromRecords,
  join,
  phase,
  pipeline,
  sort,
  source,
  target,
} from 'decant';
import { Temporal } from 'temporal-polyfill';
import { describe, expect, test } from 'vitest';
import { decant, readAll, scratch } from '../../../test/helpers.ts';
import { AWKWARD_NAMES, EDGE_VALUES } from '../../testkit/src/samples.ts';
import { csv, sink, text } from './helpers.ts';

/** Runs one phase on some CSV, and gives what its steps saw, what it saved and what it reported. */
async function through(content, columns, options = {}, steps = []) {
  const [folder, events, rows] = [scratch()(), [], []];
  const see = (row) => rows.push({ ...row }) && row;
  const onEvent = ({ kind, line, field, message }) => events.push(`${kind} ${line} ${field}: ${message}`);
  const input = typeof content === 'string' ? csv(content) : content;
  await pipeline([phase('P', columns, [see, ...steps], options)]).run(input, { folder, onEvent, logLevel: 'silent' });
  return { rows, events, saved: text(`${folder}/P_output.csv`) };
}

describe('columns', () => {
  test('match headers whatever their case and spacing, and take the declared name', async () => {
    const columns = { employee_id: column.integer(), pay: column.decimal({ rename: ['wage', 'Pay Rate'] }) };
    expect((await through('Other,EMPLOYEE  ID,pay_rate\nx,1,2.50\n', columns)).saved).toBe(
      'Other,employee_id,pay\nx,1,2.50\n',
    );
  });

  test.each([
    ['a\n1\n', { b: column.integer() }, 'There is no column "b". There are "a"'],
    ['my id,MY_ID\n1,2\n', { my_id: column.integer() }, 'The column "my_id" could be any of "my id", "MY_ID"'],
    [
      'x\n1\n',
      { a: column.integer({ rename: 'x' }), b: column.integer({ rename: 'x' }) },
      '"x" could be the column "a" or "b"',
    ],
    ['a\n1\n', { a: column.integer({ default: 'none' }) }, 'Its default "none" is not an integer'],
  ])('that are missing, ambiguous or wrong are refused (%#)', async (content, columns, message) => {
    await expect(through(content, columns)).rejects.toThrow(message);
  });

  test('that are misdeclared are refused at once', () => {
    expect(() => column.date({ fix: 'strip' })).toThrow('The fix strip is not for a column of type date');
    expect(() => column.integer({ minimum: 1 })).toThrow('There is no option "minimum"');
    expect(() => phase('P', [(row) => row])).toThrow('needs its columns, and then its steps');
    expect(() => phase('../P', {})).toThrow("can't name a phase");
  });

  test('are cast, then defaulted, then fixed, then checked', async () => {
    const columns = {
      zip: column.string(),
      name: column.string({ fix: ['strip', 'capitalize', (name) => `${name}!`], allowed: ['Ann!', 'Bob!'] }),
      debt: column.integer({ null: false, default: -5, fix: 'abs', min: 1 }),
      ok: column.boolean(),
      size: column.float(),
      tags: column.custom((cell) => cell.split('|')),
    };
    const { rows } = await through('zip,name,debt,ok,size,tags\n1.50, aNN ,-3,Yes,1,a|b\n2,bob,,n,2,\n', columns);
    expect(rows).toEqual([
      { zip: '1.50', name: 'Ann!', debt: 3, ok: true, size: 1, tags: ['a', 'b'] },
      { zip: '2', name: 'Bob!', debt: 5, ok: false, size: 2, tags: null },
    ]);
  });

  test('give dates as Temporal values, in every step, and take them back', async () => {
    const columns = { day: column.date(), at: column.datetime(), when: column.timestamp(), clock: column.time() };
    const steps = [sort('day'), (row) => ({ ...row, day: row.day.add({ months: 1 }) })];
    const { rows, saved } = await through(
      'day,at,when,clock\n 2020/01/31 ,2020-01-01 10:00,2020-01-01T10:00:00+02:00,09:30:00\n',
      columns,
      {},
      steps,
    );
    expect(Object.values(rows[0]).map((value) => value.constructor)).toEqual([
      Temporal.PlainDate,
      Temporal.PlainDateTime,
      Temporal.Instant,
      Temporal.PlainTime,
    ]);
    expect(saved).toBe('day,at,when,clock\n2020-02-29,2020-01-01 10:00,2020-01-01T10:00:00+02:00,09:30:00\n');
  });

  test('are read by the evidence of their good cells when a bad one has left them text', async () => {
    const content = 'day;pay\n01/02/2020;1.234\n25/12/2020;2,5\nsoon;N/A\n03/04/2020;lots\n';
    const { saved, events } = await through(
      content,
      { day: column.date(), pay: column.decimal() },
      { onError: 'drop' },
    );
    expect(saved).toBe('day,pay\n2020-02-01,1234\n2020-12-25,2.5\n');
    expect(events).toEqual(['dropped 4 day: "soon" is not a date.', 'dropped 5 pay: "lots" is not a decimal.']);
  });

  test('that could be read two ways say so, and take a format', async () => {
    await expect(through('day\n01/02/2020\n', { day: column.date() })).rejects.toThrow('the format dmy or mdy');
    expect((await through('day\n01/02/2020\n', { day: column.date({ format: 'mdy' }) })).saved).toBe(
      'day\n2020-01-02\n',
    );
  });

  test('never round, and hold blanks to be null', async () => {
    const columns = { n: column.integer({ max: 5 }), s: column.string({ null: false, pattern: '\\D*' }) };
    const { events } = await through('n,s\n1.5,a\n6,b\n1,"  "\n1,2\n', columns, { onError: 'drop' });
    expect(events).toEqual([
      'dropped 2 n: "1.5" is not an integer.',
      'dropped 3 n: 6 is not at most 5.',
      'dropped 4 s: The value is missing.',
      'dropped 5 s: "2" is not like \\D*.',
    ]);
  });

  test('may have a policy of their own, and under warn keep what they could not cast', async () => {
    const columns = { day: column.date({ onError: 'warn' }), n: column.integer({ min: 0, onError: 'drop' }) };
    expect((await through('day,n\n2020-01-01,1\nsoon,2\n2020-01-03,-1\n', columns)).saved).toBe(
      'day,n\n2020-01-01,1\nsoon,2\n',
    );
  });

  test('that are optional are added, and those not to be saved are left out', async () => {
    const columns = {
      a: column.integer({ save: false }),
      note: column.string({ required: false }),
      work: column.integer({ required: false, save: false }),
    };
    const step = (row) => ({ ...row, work: 1, sum: row.a + 1 });
    expect((await through('a\n1\n', columns, {}, [step])).saved).toBe('note,sum\n,2\n');
  });
});

describe('the working folder', () => {
  const PEOPLE = 'Staff list\n\nid,pay\n3,30\n1,x\n2,20\n2,-5\n';
  const clean = (options) => phase('Clean', { id: column.integer(), pay: column.integer() }, [sort('id')], options);
  const warn = (row, context) => (row.pay < 0 && context.warn('In debt.')) || row;

  test('holds the source, each output, and the events by phase, step and original line', async () => {
    const path = scratch({ 'in.csv': PEOPLE });
    const steps = [clean({ onError: 'drop' }), phase('Check', {}, [warn])];
    await pipeline(steps, { folder: path('output'), saveFormat: 'json', logLevel: 'silent' }).run(path('in.csv'));
    expect(text(path('output/source_copy.csv'))).toBe(PEOPLE);
    expect(JSON.parse(text(path('output/Check_output.json')))).toEqual([
      { id: 2, pay: 20 },
      { id: 2, pay: -5 },
      { id: 3, pay: 30 },
    ]);
    expect(
      text(path('output/errors_and_warnings.txt')).replaceAll(path('in.csv'), 'in.csv').split('\n').slice(2),
    ).toEqual([
      'Phase Clean',
      'DROPPED Step "columns", in.csv, line 5, field "pay": "x" is not an integer.',
      '',
      'Phase Check',
      'WARNING Step "warn", in.csv, line 7: In debt.',
      '',
    ]);
  });

  test('after collected errors has all of them and the good rows, but no output and no load', async () => {
    const path = scratch({ 'in.csv': PEOPLE });
    const failing = phase('Clean', { pay: column.integer() }, [checkUnique('id'), target(path('out.csv'))]);
    const running = pipeline([failing], { folder: path('output'), logLevel: 'silent' }).run(path('in.csv'));
    await expect(running).rejects.toThrow(/^Phase "Clean", step "columns", .*line 5.*first of 2 errors/);
    expect(text(path('output/errors_and_warnings.txt'))).toMatch(/ERROR Step "checkUnique", .*line 7/);
    expect(text(path('output/tmp_step_001_Clean/Clean_output.csv'))).toBe('id,pay\n3,30\n2,20\n');
    expect([existsSync(path('output/Clean_output.csv')), existsSync(path('out.csv'))]).toEqual([false, false]);
  });

  test('keeps the previous run, even through one that has no source', async () => {
    const path = scratch({ 'a.csv': 'n\n1\n', 'b.csv': 'n\n2\n', 'c.csv': 'n\n3\n' });
    const running = pipeline([phase('P', {})], { folder: path('output') });
    for (const name of ['a.csv', 'b.csv', 'c.csv']) await running.run(path(name));
    await expect(running.run(path('none.csv'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(
      ['P_output.csv', 'previous/P_output.csv', 'previous/source_copy.csv'].map((name) => text(path(`output/${name}`))),
    ).toEqual(['n\n3\n', 'n\n2\n', 'n\n2\n']);
  });

  test("never replaces a file of the user's, or the file that it is reading", async () => {
    const path = scratch({ 'in.csv': 'n\n1\n', 'P_output.csv': 'mine' });
    const running = pipeline([phase('P', {})]);
    await expect(running.run(path('in.csv'), { folder: path() })).rejects.toThrow("didn't make this one");
    expect(text(path('P_output.csv'))).toBe('mine');
    await running.run(path('in.csv'), { folder: path('output') });
    await expect(running.run(path('output/P_output.csv'), { folder: path('output') })).rejects.toThrow(
      "working folder's own files",
    );
    await expect(
      pipeline([phase('P', {}), phase('p', {})]).run(path('in.csv'), { folder: path('other') }),
    ).rejects.toThrow('Two of');
  });

  test.each(['csv', 'json'])('hands the next phase every value and name as it was, through %s', async (saveFormat) => {
    const tables = [
      ...Object.entries(EDGE_VALUES).map(([type, values]) => [
        [{ name: 'v', type }],
        [[null], ...values.map((value) => [value]), [null], [null]],
      ]),
      [
        AWKWARD_NAMES.concat(' padded ', 'Same', 'same', '1', '__proto__')
          .filter((name, at, all) => all.indexOf(name) === at)
          .map((name) => ({ name, type: 'string' })),
        [],
      ],
      [
        [
          { name: 'k', type: 'string' },
          { name: 'v', type: 'integer' },
        ],
        [
          ['# a', 1],
          ['k', 2],
          [null, null],
          ['N/A', null],
          ['Total', 3],
          ['Source: none', null],
        ],
      ],
    ];
    for (const [fields, given] of tables) {
      const rows = given.length > 0 ? given : [fields.map(() => 'x')];
      const [direct, out] = [sink(), sink()];
      await pipeline([fromRecords(rows, { fields }), direct]).run();
      await pipeline([fromRecords(rows, { fields }), phase('P', {}), out]).run({ folder: scratch()(), saveFormat });
      expect(out.rows).toEqual(direct.rows);
    }
  });
});

test('extra outputs feed later phases, and extra sources must be given', async () => {
  const path = scratch({ 'rates.csv': 'team,rate\na,2\nb,3\n' });
  const note = (row, context) => context.output('leads').add({ team: row.team, lead: row.name }) ?? row;
  const rate = (row, context) => ({ ...row, rate: context.source('rates').find(({ team }) => team === row.team).rate });
  const running = pipeline(
    [
      csv('name,team\nann,a\nbob,b\n'),
      phase('One', {}, [note], { outputs: ['leads'] }),
      phase('Two', {}, [rate, join({ with: 'leads', on: 'team' })], { sources: ['rates'] }),
    ],
    { folder: path('output') },
  );
  await expect(running.run()).rejects.toThrow('needs the extra source "rates"');
  await running.run({ sources: { rates: path('rates.csv') } });
  expect(text(path('output/leads.csv'))).toBe('team,lead\na,ann\nb,bob\n');
  expect(text(path('output/Two_output.csv'))).toBe('name,team,rate,lead\nann,a,2,ann\nbob,b,3,bob\n');
});

describe('resuming', () => {
  const SCRIPT = `import { column, phase, pipeline } from 'decant';
    import { bonus } from './rules.ts';
    const LIMIT = 1;
    const first = (row, context) => { context.set('seen', (context.get('seen') ?? new Set()).add(row.id)); return { ...row, pay: bonus(row.pay) }; };
    const second = (row, context) => { if (row.id > LIMIT) throw new Error('Too high.'); return { ...row, of: context.get('seen').size }; };
    export default pipeline([phase('First', { id: column.integer() }, [first]), phase('Second', {}, [second])]);`;

  test('continues after the last good checkpoint, and never from a stale one', async () => {
    const path = scratch({
      'in.csv': 'id,pay\n1,10\n2,20\n',
      'p.ts': SCRIPT,
      'rules.ts': 'const RATE = 2; export const bonus = (pay) => pay * RATE;',
    });
    const reused = async (...flags) => {
      const { stdout } = await decant(['run', 'p.ts', 'in.csv', '--json', ...flags], { cwd: path() });
      return JSON.parse(stdout).checkpoints.map(({ isReused }) => isReused);
    };
    const edit = (name, from, to) => writeFileSync(path(name), text(path(name)).replace(from, to));
    expect((await decant(['run', 'p.ts', 'in.csv'], { cwd: path() })).code).toBe(1);
    edit('p.ts', 'LIMIT = 1', 'LIMIT = 9');
    expect(await reused('--resume')).toEqual([true, false]);
    expect(text(path('output/Second_output.csv'))).toBe('id,pay,of\n1,20,2\n2,40,2\n');
    edit('rules.ts', 'RATE = 2', 'RATE = 3');
    expect(await reused('--resume')).toEqual([false, false]);
    edit('in.csv', '20', '21');
    expect(await reused('--resume')).toEqual([false, false]);
    expect(await reused('--resume')).toEqual([true, true]);
    expect(await reused('--resume', '--var', 'token=hunter2')).toEqual([false, false]);
    expect(text(path('output/step_001_First/.decant/phase.json'))).not.toMatch(/hunter2|token/);
    expect(await reused('--var', 'token=hunter2')).toEqual([false, false]);
  });

  test("reruns a phase that fills a variable of the program's for a later one", async () => {
    const path = scratch({ 'in.csv': 'id\n1\n2\n' });
    const run = () => {
      const seen = [];
      const phases = [
        phase('A', {}, [(row) => seen.push(row.id) && row]),
        phase('B', {}, [(row) => ({ ...row, of: seen.length })]),
      ];
      return pipeline(phases).run(path('in.csv'), { folder: path('output'), resume: true });
    };
    await run();
    expect((await run()).checkpoints[0].isReused).toBe(false);
    expect(text(path('output/B_output.csv'))).toBe('id,of\n1,2\n2,2\n');
  });

  test('notices a changed table in a database, and a changed extra source', async () => {
    const path = scratch({ 'names.csv': 'id,name\n1,ann\n' });
    await copy(fromRecords([{ id: 1 }]), path('in.db#t'));
    const running = pipeline([
      source(path('in.db#t')),
      phase('A', {}),
      phase('B', {}, [join({ with: path('names.csv'), on: 'id' })]),
    ]);
    const reused = async () =>
      (await running.run({ folder: path('output'), resume: true })).checkpoints.map(({ isReused }) => isReused);
    await reused();
    writeFileSync(path('names.csv'), 'id,name\n1,bob\n');
    expect(await reused()).toEqual([true, false]);
    await copy(fromRecords([{ id: 2 }]), path('in.db#t'), { mode: 'append' });
    expect(await reused()).toEqual([false, false]);
    expect((await readAll(path('output/B_output.csv'))).rows).toEqual([
      [1, 'bob'],
      [2, null],
    ]);
  });
});

test('diff pairs the rows of a phase by their source, through sorts and renames', async () => {
  const path = scratch({ 'in.csv': 'ID,Wage\n3,30\n1,10\n2,20\n' });
  const edit = (row) => (row.id === 2 ? null : { ...row, pay: row.id === 1 ? 11 : row.pay });
  const phases = [
    phase('Edit', { id: column.integer(), pay: column.integer({ rename: 'wage' }) }, [edit, sort('id')]),
    phase('Same', {}),
  ];
  await pipeline(phases).run(path('in.csv'), { folder: path('output') });
  expect(await diffPhases(path('output'))).toMatchObject([
    {
      phase: 'Edit',
      unchangedCount: 1,
      removed: [{ position: 4 }],
      changed: [{ cells: [{ field: 'pay', from: '10', to: '11' }] }],
      addedCount: 0,
    },
    { phase: 'Same', equal: true },
  ]);
  const { code, stdout } = await decant(['diff', 'output', '--phase', 'Edit', '--html', 'edit.html'], { cwd: path() });
  expect([code, stdout, existsSync(path('edit.html'))]).toEqual([
    1,
    expect.stringContaining('source row=3: pay 10 → 11'),
    true,
  ]);
});
