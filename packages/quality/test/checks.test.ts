import { existsSync } from 'node:fs';
import { audit, CheckFailedError, copy, fromBytes, fromRecords, source, suggestChecks } from 'decant';
import { expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';

const csv = (text: string) => fromBytes(text, { name: 'a.csv' });
const cells = (values: string[]) => csv(`id,v\n${values.map((value, id) => `${id + 1},${value}\n`).join('')}`);
const failures = ({ checks }) => checks.filter(({ passed }) => !passed);

// In each, only the second value, on line 3, breaks the rule.
test.each([
  [{ type: 'integer' }, ['1', '2.5', '']],
  [{ type: 'number' }, ['1.5', 'many', '2']],
  [{ type: 'date', format: '%d/%m/%Y' }, ['01/02/2024', '01/13/2024']],
  [{ type: 'date', format: '%Y-%m-%d' }, ['2024-03-24', '25/03/2024']],
  [{ type: 'datetime' }, ['2024-01-01T00:00:00Z', 'soon', '2024-01-01T00:00:00']],
  [{ type: 'boolean' }, ['1', '2', 'false']],
  [{ type: 'string', format: 'email' }, ['a@example.org', 'a@b']],
  [{ type: 'array' }, ['[1]', '{}']],
  [{ type: 'yearmonth' }, ['2024-01', '2024-13']],
  [{ required: true }, ['a', '', 'b']],
  [{ required: true }, ['a', '""']],
  [{ required: true }, ['1', 'N/A', '2']],
  [{ required: true, missingValues: ['', 'none'] }, ['a', 'none']],
  [{ unique: true }, ['1.5', '1.50', '', '']],
  [{ enum: ['a', 'b'] }, ['a', 'A', '']],
  [{ enum: [1, '2'] }, ['1.0', '3', '2']],
  [{ pattern: '\\d{3}\\-?' }, ['123', '1234', '456']],
  [{ minimum: 0.5 }, ['1', '0', '']],
  [{ minimum: 2 }, ['10', 'ten', '3']],
  [{ maximum: '9007199254740992' }, ['9007199254740992', '9007199254740993']],
  [{ exclusiveMinimum: '2024-01-01' }, ['2024-01-02', '2024-01-01']],
  [{ exclusiveMaximum: '2024-01-01' }, ['2024-01-01T08:00:00+09:00', '2023-12-31T20:00:00-05:00']],
  [{ minLength: 2 }, ['ab', '😀']],
  [{ maxLength: 2 }, ['😀😀', 'abc']],
  [
    { type: 'object', jsonSchema: { type: 'object', properties: { k: { type: 'number' } }, required: ['k'] } },
    ['"{""k"":1}"', '{}'],
  ],
  [{ where: ({ id, v }) => v >= id }, ['1', '1', '3']],
])('%j fails only the row that breaks it', async (rule, values) => {
  const result = await audit(cells(values), { check: [{ field: 'v', ...rule }] });
  expect(result.passed).toBe(false);
  expect(failures(result)).toMatchObject([{ fields: ['v'], failedCount: 1, examples: [{ line: 3 }] }]);
});

const yesterday = new Date(Date.now() - 86_400_000).toISOString();

test.each([
  [{ rowCount: { min: 2, max: 2 } }, { rowCount: { max: 1 } }],
  [{ columns: ['V', 'id'] }, { columns: ['id'] }],
  [
    { columns: ['id'], fieldsMatch: 'subset' },
    { columns: ['v', 'id'], fieldsMatch: 'exact' },
  ],
  [
    { columns: ['id', 'v', 'w'], fieldsMatch: 'superset' },
    { columns: ['w'], fieldsMatch: 'partial' },
  ],
  [
    { field: 'v', maxNullRatio: 0.5 },
    { field: 'v', maxNullRatio: 0.4 },
  ],
  [
    { field: 'v', maxAge: '25h' },
    { field: 'v', maxAge: '23h' },
  ],
  [{ primaryKey: 'id' }, { primaryKey: ['id', 'v'] }],
  [
    { field: 'v', required: true, tolerance: 1 },
    { field: 'v', required: true, tolerance: '49%' },
  ],
  [
    { field: 'v', required: true, severity: 'warning' },
    { field: 'gone', required: true },
  ],
])('%j passes where %j fails', async (passing, failing) => {
  expect((await audit(cells([yesterday, '']), { check: [passing] })).passed).toBe(true);
  expect((await audit(cells([yesterday, '']), { check: [failing] })).passed).toBe(false);
});

test('no rows, or rows that cannot be read, fail the checks', async () => {
  const check = [{ field: 'id', required: true }];
  expect(failures(await audit(cells([]), { check }))).toMatchObject([{ rule: 'notEmpty' }]);
  expect((await audit(cells([]), { check, allowEmpty: true })).passed).toBe(true);
  expect(failures(await audit(cells(['a', 'b,c', 'd']), { check }))).toMatchObject([
    { rule: 'readable', message: expect.stringContaining('line 3') },
  ]);
});

test.each([
  [[{ field: 'v', requried: true }], /requried/],
  [{ fields: [{ name: 'v', constraints: { min: 1 } }] }, /min/],
  [[{ required: true }], /no field/],
  [[{ field: 'v' }], /no rule/],
  [{ cheks: [] }, /neither fields nor checks/],
  [[{ field: 'v', pattern: '(' }], /pattern/],
  [[{ field: 'v', minimum: 'low' }], /minimum/],
  [[{ field: 'v', type: 'intger' }], /unknown type/],
])('refuses %j, which could never fail', async (check, message) => {
  await expect(audit(cells(['1']), { check })).rejects.toMatchObject({
    code: 'INVALID_OPTION',
    message: expect.stringMatching(message),
  });
});

test('a Table Schema is a file of checks, with foreign keys across stores', async () => {
  const schema = {
    $schema: 'https://datapackage.org/profiles/2.0/tableschema.json',
    fields: [
      { name: 'id', type: 'integer', title: 'Number', rdfType: 'x' },
      { name: 'boss', type: 'integer' },
      { name: 'site', type: 'string', categories: [{ value: '01', label: 'North' }, '20', '30'] },
    ],
    primaryKey: ['id'],
    uniqueKeys: [['boss', 'site']],
    foreignKeys: [
      { fields: 'boss', reference: { resource: '', fields: 'id' } },
      { fields: ['site'], reference: { resource: 'sites', fields: ['code'] } },
      { fields: ['site'], reference: { resource: 'ref.db#sites', fields: ['code'] } },
    ],
  };
  const path = scratch({
    'staff.csv': 'id,boss,site\n1,2,01\n2,,20\n3,9,30\n',
    'sites.csv': 'code\n01\n20\n',
    'schema.json': JSON.stringify(schema),
  });
  await copy(path('sites.csv'), path('ref.db'));
  const failed = failures(await audit(path('staff.csv'), { check: path('schema.json') }));
  expect(failed.map(({ rule, examples }) => [rule, examples.map(({ line, value }) => [line, value])])).toEqual([
    ['foreignKey', [[4, '9']]],
    ['foreignKey', [[4, '30']]],
    ['foreignKey', [[4, '30']]],
  ]);
});

test('a function finds its field as other rules do', async () => {
  const outcomeOf = async (field: string, optional?: boolean) =>
    failures(await audit(cells(['1', '2']), { check: [{ field, optional, where: ({ v }) => v === 1 }] }));
  expect(await outcomeOf('V')).toMatchObject([{ rule: 'where', fields: ['v'], examples: [{ value: '2' }] }]);
  expect(await outcomeOf('w')).toMatchObject([{ rule: 'field', fields: ['w'] }]);
  expect(await outcomeOf('w', true)).toEqual([]);
});

test.each([
  [57, 'tolerated'],
  [58, 'failed'],
])('with a tolerance of 0.57%%, %i of 10,000 rows are %s', async (count, status) => {
  const values = Array.from({ length: 10_000 }, (_, row) => (row < count ? '0' : '1'));
  const { checks } = await audit(cells(values), { check: [{ field: 'v', minimum: 1, tolerance: '0.57%' }] });
  expect(checks).toMatchObject([{ status, failedCount: count }]);
});

test('checks can come from a module', async () => {
  const path = scratch({ 'checks.mjs': "export default [{ name: 'odd', where: ({ v }) => v % 2 === 1 }];" });
  expect(failures(await audit(cells(['1', '2']), { check: path('checks.mjs') }))).toMatchObject([
    { name: 'odd', failedCount: 1 },
  ]);
});

test('uniqueness is exact past what memory holds', async () => {
  const lines = Array.from({ length: 300_000 }, (_, id) => `key-${id}`);
  const result = await audit(csv(`k\n${lines.join('\n')}\nkey-5\nkey-299990\n`), { check: [{ primaryKey: 'k' }] });
  expect(result.checks[0].examples.map(({ reason }) => reason)).toEqual([
    '"key-5" is already on line 7.',
    '"key-299990" is already on line 299992.',
  ]);
});

test('repeats are found among whole numbers that rise, leap and fall back', async () => {
  const rising = Array.from({ length: 280_000 }, (_, row) => (row < 100 ? row : row * 2));
  const falling = Array.from({ length: 280_000 }, (_, row) => -1 - row);
  const keys = [...rising, ...falling, 201, 50, 400, 559_998, 201, -7, '', 0];
  const result = await audit(csv(`k,v\n${keys.join(',x\n')},x\n`), { check: [{ field: 'k', unique: true }] });
  expect(result.checks[0].examples.map(({ reason }) => reason)).toEqual([
    '"50" is already on line 52.',
    '"400" is already on line 202.',
    '"559998" is already on line 280001.',
    '"201" is already on line 560002.',
    '"-7" is already on line 280008.',
    '"0" is already on line 2.',
  ]);
});

const LOAD = 'id,price\n1,-5\n1,4\n2,6\n2,7\n';
const GATE = [
  { primaryKey: 'id' },
  { field: 'price', minimum: 0 },
  { field: 'price', maximum: 5, severity: 'warning' },
];

test('a failed check stops a copy from landing', async () => {
  const path = scratch();
  const error = await copy(csv(LOAD), path('a.db#t'), { check: GATE }).catch((caught) => caught);
  expect(error).toBeInstanceOf(CheckFailedError);
  expect(error.checks.map(({ status }) => status)).toEqual(['failed', 'failed', 'warned']);
  expect(existsSync(path('a.db'))).toBe(false);
});

test('with rejects, failing rows are set aside, and claim no key', async () => {
  const path = scratch();
  const result = await copy(csv(LOAD), path('a.db#t'), { check: GATE, rejects: path('bad.csv') });
  expect(result).toMatchObject({ rowsRead: 4, rowsWritten: 2, rowsRejected: 2 });
  expect((await readAll(path('a.db#t'))).rows).toEqual([
    [1, 4],
    [2, 6],
  ]);
  expect((await collect(source(path('bad.csv')).records())).map(({ line, field }) => [line, field])).toEqual([
    [2, 'price'],
    [5, 'id'],
  ]);
  const check = [...GATE, { rowCount: { min: 3 } }];
  await expect(copy(csv(LOAD), path('b.csv'), { check, rejects: path('bad.csv') })).rejects.toThrow(/It has 2 rows/);
});

test('no row lands that refers to one that was set aside', async () => {
  const path = scratch();
  const check = [{ foreignKey: { fields: 'up', reference: { fields: 'id' } } }, { field: 'id', minimum: 0 }];
  const load = (text) => copy(csv(text), path('a.csv'), { check, rejects: path('bad.csv') });
  await expect(load('id,up\n1,\n-4,1\n5,-4\n')).rejects.toThrow(/refers to "-4"/);
  expect((await load('id,up\n1,\n-4,1\n5,1\n')).rowsWritten).toBe(2);
});

test("suggested checks pass on tomorrow's data, and catch damage", async () => {
  const day = (first, count) =>
    Array.from({ length: count }, (_, index) => ({
      order_id: first + index,
      price: (first + index) / 4,
      size: ['S', 'M', 'L'][index % 3],
      note: index % 7 ? null : `note ${first + index}`,
    }));
  const check = suggestChecks(await audit(fromRecords(day(1, 200))));
  expect(failures(await audit(fromRecords(day(5000, 3)), { check }))).toEqual([]);
  const damaged = [...day(1, 2), { order_id: 2, price: null, size: 'XL', note: null }];
  expect(failures(await audit(fromRecords(damaged), { check })).map(({ rule }) => rule)).toEqual([
    'required',
    'primaryKey',
    'enum',
  ]);
});
