import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { collect, readAll } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { WireReader } from '../src/executor/wire-reader.ts';
import { project } from './spec-helpers.ts';

const PYTHON_COPY = `
from executor_util import ingest, spew
parameters, descriptor, resources = ingest()
spew(descriptor, resources)
`;

const NODE_COPY = `
import { ingest, spew } from 'decant/executor';
const { descriptor, resources } = await ingest();
await spew(descriptor, resources);
`;

/** A fetcher that prints this text, and then runs further shell code. */
const printing = (text: string, after = '') => `#!/bin/sh\ncat <<'END'\n${text}\nEND\n${after}\n`;

const described = (fields: object[], names = ['t']) =>
  JSON.stringify({ resources: names.map((name) => ({ name, path: `${name}.csv`, schema: { fields } })) });

const NUMBERS = described([{ name: 'n', type: 'integer' }]);

function isRunning(pid: string) {
  try {
    return process.kill(Number(pid), 0) && !/\) Z /.test(readFileSync(`/proc/${pid.trim()}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test.skipIf(lacks('python3'))('a Python executor and a Node executor run in one pipeline', async () => {
  const { run, read, log } = project(
    {
      'tools/fetch.py': `
import datetime, sys
from executor_util import ingest, spew
parameters, descriptor, _ = ingest()
fields = [{"name": "n", "type": "integer"}, {"name": "price", "type": "number"}, {"name": "day", "type": "date"}]
descriptor["resources"] = [{"url": "http://127.0.0.1:1/x.csv"}, {"name": "t", "path": "t.csv", "schema": {"fields": fields}}]
print("fetching", file=sys.stderr)
spew(descriptor, [({"n": n, "price": parameters["price"] * 1.1 * n, "day": datetime.date(2024, 1, n)} for n in (1, 2))])
`,
      'label.ts': `
import { ingest, type Rows, spew } from 'decant/executor';
const { parameters, descriptor, resources } = await ingest<{ prefix: string }>();
resources[0].spec.schema?.fields.push({ name: 'label', type: 'string' });
async function* labelled(rows: Rows) {
  for await (const row of rows) yield { ...row, label: parameters.prefix + rows.spec.name + row.n };
}
await spew(descriptor, resources.map(labelled));
`,
    },
    [
      ['tools.fetch', { price: 0.1 }],
      ['label', { prefix: 'é ' }],
      ['save', { to: 'out.csv' }],
    ],
  );
  const { steps } = await run();
  expect(read('out.csv')).toBe('n,price,day,label\n1,0.11,2024-01-01,é t1\n2,0.22,2024-01-02,é t2\n');
  expect(log).toContain('info [tools.fetch] fetching');
  expect(steps.map(({ name, rowsIn, rowsOut }) => [name, rowsIn, rowsOut])).toEqual([
    ['tools.fetch', 0, 2],
    ['label', 2, 2],
    ['save', 2, 2],
  ]);
});

test.skipIf(lacks('python3'))('every kind of value comes through both libraries unchanged', async () => {
  const rows = [
    '{"big":12345678901234567890123,"exact":0.1234567890123456789012345678901,"text":"a\\n\\n\u2028😀","at":"2024-01-01T10:00:00.123456+09:00","local":"2024-01-01T10:00:00","nested":{"n":[9007199254740993]},"flag":true}',
    '{"big":-1,"exact":0.0000001,"text":"","at":null,"local":null,"nested":"x","flag":null}',
  ];
  const { run, path } = project({ 'in.ndjson': `${rows.join('\n')}\n`, 'a.py': PYTHON_COPY, 'b.mjs': NODE_COPY }, [
    ['load', { from: 'in.ndjson' }],
    'a',
    'b',
    ['save', { to: 'out.ndjson' }],
  ]);
  await run();
  const [before, after] = [await readAll(path('in.ndjson')), await readAll(path('out.ndjson'))];
  expect([after.types, after.rows]).toEqual([before.types, before.rows]);
});

test.skipIf(lacks('python3'))('tables can be read in any order, by an executor and by the steps after it', async () => {
  const many = Array.from({ length: 30_000 }, (_, n) => `${n},${n % 3}`).join('\n');
  const { run, path } = project(
    {
      'a.csv': `id,kind\n${many}\n`,
      'b.csv': 'kind,word\n0,x\n1,y\n2,z\n',
      'swap.py': PYTHON_COPY.replace(
        'spew(descriptor, resources)',
        'descriptor["resources"].reverse()\nspew(descriptor, list(resources)[::-1])',
      ),
    },
    [
      ['load', { from: 'b.csv' }],
      ['load', { from: 'a.csv' }],
      ['save', { to: 'both.db' }],
      'swap',
      ['join', { with: 'b', on: 'kind' }],
      ['aggregate', { by: 'word', fields: { rows: { count: true } } }],
      ['save', { to: 'out.csv' }],
    ],
  );
  await run();
  expect((await readAll(path('out.csv'))).rows.join(' ')).toBe('x,10000 y,10000 z,10000');
  expect((await readAll(path('both.db#a'))).rows).toHaveLength(30_000);
});

test('rows pass between executors unchecked, unless the second asks for validation', async () => {
  const files = {
    fetch: printing(`${NUMBERS}\n\n{"n":"seven"}`),
    'mend.sh': 'sed s/\\"seven\\"/7/',
  };
  const lax = project(files, ['fetch', 'mend', ['save', { to: 'out.csv' }]]);
  await lax.run();
  expect(lax.read('out.csv')).toBe('n\n7\n');
  const strict = project(files, ['fetch', ['mend', {}, { validate: true }]]);
  await expect(strict.run()).rejects.toThrow('t, row 1, field "n": "seven" is not an integer');
});

test('a table with no schema gets its types from its values', async () => {
  const { run, path } = project(
    { fetch: printing('{"resources":[{"path":"t.csv"}]}\r\n\r\n{"a":1}\r\n{"b":"2024-05-06"}\r\n') },
    ['fetch', ['save', { to: 'out.db' }]],
  );
  await run();
  expect((await readAll(path('out.db#t'))).types).toEqual(['integer', 'date']);
});

test.each([
  ['a crash after its last row', printing(`${NUMBERS}\n\n{"n":1}`, 'echo boom >&2; exit 3'), /status 3: boom/],
  ['a crash with no tables', printing('{}', 'exit 4'), /status 4/],
  ['no output', '#!/bin/sh\n', /without writing a descriptor/],
  ['a message in place of the descriptor', printing('hello'), /must be the descriptor.*"hello"/],
  ['no blank line', printing(`${NUMBERS}\n{"n":1}`), /A blank line must follow/],
  ['a malformed line', printing(`${NUMBERS}\n\n{"n":1}\n{"n":oops}\n{"n":3}`), /row 2: It is not valid JSON/],
  ['a row that is a list', printing(`${NUMBERS}\n\n[1]`), /row 1: It is not an object/],
  ['too few tables', printing(`${described([], ['a', 'b'])}\n\n{"n":1}`), /2 local resources, but only 1/],
  ['too many tables', printing(`${NUMBERS}\n\n{"n":1}\n\n{"n":2}`), /1 local resource, but more/],
  ['a field that the schema lacks', printing(`${NUMBERS}\n\n{"n":1,"m":2}`), /"m", which the schema does not/],
])('%s fails the run by name, and nothing is written', async (_, script, message) => {
  const { run, path } = project({ faulty: script, 'in.csv': 'a\n1\n' }, [
    ['load', { from: 'in.csv' }],
    ['save', { to: 'out.csv' }],
    'faulty',
  ]);
  await expect(run()).rejects.toMatchObject({ where: { step: 'faulty' }, message: expect.stringMatching(message) });
  expect(existsSync(path('out.csv'))).toBe(false);
});

test.skipIf(lacks('python3'))('a failure ends every executor, and what they started', async () => {
  const { run, read } = project(
    {
      first: `#!/bin/sh\nsleep 600 &\necho $! > sleep.pid\necho $$ > first.pid\necho '${NUMBERS}'\necho\nexec yes '{"n":1}'\n`,
      'second.py': 'import sys\nfor _ in range(50000): sys.stdin.readline()\nraise ValueError("enough")\n',
    },
    ['first', 'second'],
  );
  await expect(run()).rejects.toThrow(/Step "second".*ValueError: enough/s);
  expect([read('first.pid'), read('sleep.pid')].filter(isRunning)).toEqual([]);
});

test('an executor that fails is not taken for the end of the rows by the next', async () => {
  const { run, path } = project(
    { first: printing(`${NUMBERS}\n\n{"n":1}`, 'exit 1'), 'second.sh': 'cat; touch saw-the-end' },
    ['first', 'second'],
  );
  await expect(run()).rejects.toMatchObject({ where: { step: 'first' } });
  expect(existsSync(path('saw-the-end'))).toBe(false);
});

test('a Node executor that throws runs only once, where Decant is installed beside it too', async () => {
  const script =
    "import 'decant/executor';\nimport { appendFileSync } from 'node:fs';\nappendFileSync('runs', 'x');\nthrow new Error('no');";
  const { run, read, path } = project({ 'step.mjs': script, 'node_modules/.keep': '' }, ['step']);
  symlinkSync(process.cwd(), path('node_modules/decant'));
  await expect(run()).rejects.toThrow('Error: no');
  expect(read('runs')).toBe('x');
});

test('the protocol is read only as far as it is asked for, wherever its chunks are cut', async () => {
  const bytes = Buffer.from(`${described([], ['a', 'b', 'c'])}\n\n{"é":1}\n{"é":2}\n\n\n{"é":3}`);
  let given = 0;
  const reader = new WireReader(
    (async function* () {
      while (given < bytes.length) yield bytes.subarray(given, ++given);
    })(),
  );
  const textOf = async (index: number) => Buffer.concat(await collect(reader.table(index))).toString();
  await reader.descriptor();
  expect(given).toBe(bytes.indexOf('\n') + 1);
  expect([await textOf(2), await textOf(0), await textOf(1)]).toEqual(['{"é":3}\n', '{"é":1}\n{"é":2}\n', '']);
});

test('a step module runs in this process, as a step or as a function of its parameters', async () => {
  const { run, read } = project(
    {
      'rows.ts': "import { fromRecords } from 'decant';\nexport default () => fromRecords([{ n: 2 }, { n: 1 }]);",
      'scale.ts': 'export default ({ by }: { by: number }) => (row: { n: number }) => ({ n: row.n * by });',
      'mark.js': 'export default (row) => ({ ...row, pid: process.pid });',
      'order.ts':
        "import { sort, target } from 'decant';\nexport default [sort('n'), target(import.meta.dirname + '/out.csv')];",
    },
    ['rows', ['scale', { by: 10 }], 'mark', 'order'],
  );
  await run();
  expect(read('out.csv')).toBe(`n,pid\n10,${process.pid}\n20,${process.pid}\n`);
});
