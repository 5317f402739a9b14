import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { openZip, ZipWriter } from '@decant/io';
import { EDGE_VALUES } from '@decant/testkit';
import { copy, type Field, fromRecords, openStore, target } from 'decant';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../scripts/programs.js';
import { readAll, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';

const ID = { name: 'id', type: 'integer' };
const NAME = { name: 'name', type: 'string' };

function packageOf(resource: object, files: Record<string, string | Buffer> = {}) {
  const resources = [{ name: 't', path: 't.csv', ...resource }];
  return scratch({ 'datapackage.json': JSON.stringify({ resources }), ...files });
}

const readOne = (resource: object, csv: string | Buffer) => readAll(packageOf(resource, { 't.csv': csv })());
const descriptorIn = (folder: string) => JSON.parse(readFileSync(`${folder}/datapackage.json`, 'utf8'));

const SHOP = {
  'datapackage.json': JSON.stringify({
    name: 'shop',
    licenses: [{ name: 'CC0-1.0' }],
    resources: [
      {
        name: 'people',
        title: 'People',
        path: 'people.csv',
        bytes: 22,
        dialect: { delimiter: ';' },
        schema: {
          fields: [
            { ...ID, constraints: { minimum: 1 } },
            { name: 'born', type: 'year', rdfType: 'https://schema.org/Date' },
          ],
          primaryKey: 'id',
        },
      },
      {
        name: 'orders',
        path: 'orders.csv',
        schema: { fields: [ID], foreignKeys: [{ fields: 'id', reference: { resource: 'people', fields: 'id' } }] },
      },
      { name: 'notes', path: 'notes.md' },
    ],
  }),
  'people.csv': 'id;born\n1;1990\n2;1985\n',
  'orders.csv': 'id\n1\n',
  'notes.md': '# Notes',
};

describe('reading', () => {
  test('follows the schema and the dialect', async () => {
    const fields = [
      { name: 'price', type: 'number', decimalChar: ',', groupChar: '.', bareNumber: false },
      { name: 'day', type: 'date', format: 'fmt:%d/%m/%Y' },
      { name: 'ok', type: 'boolean', trueValues: ['ja'] },
      { name: 'code' },
      { name: 'at', type: 'datetime' },
    ];
    const csv = "price;day;ok;code;at\n1.234,5 kr;01/02/2024;ja;12;2024-01-01T00:00:00Z\n?;?;?;'ë;';?\n";
    const resource = {
      encoding: 'latin1',
      dialect: { delimiter: ';', quoteChar: "'" },
      schema: { fields, missingValues: [{ value: '?' }] },
    };
    expect((await readOne(resource, Buffer.from(csv, 'latin1'))).rows).toEqual([
      [1234.5, '2024-02-01', true, '12', '2024-01-01T00:00:00Z'],
      [null, null, null, 'ë;', null],
    ]);
  });

  test('takes an empty string for null unless the schema says otherwise', async () => {
    const csv = 'id,name\n1,""\n2,\n';
    expect((await readOne({ schema: { fields: [ID, NAME] } }, csv)).rows).toEqual([
      [1, null],
      [2, null],
    ]);
    expect((await readOne({ schema: { fields: [ID, NAME], missingValues: [] } }, csv)).rows).toEqual([
      [1, ''],
      [2, ''],
    ]);
  });

  test('keeps a row that looks like a total', async () => {
    const { rows } = await readOne({ schema: { fields: [NAME, ID] } }, 'name,id\na,1\nb,2\nTotal,3\n');
    expect(rows).toEqual([
      ['a', 1],
      ['b', 2],
      ['Total', 3],
    ]);
  });

  test('matches fields by name where it can, and else by position', async () => {
    const schema = { fields: [ID, NAME] };
    expect((await readOne({ schema }, 'name,id\nann,1\n')).rows).toEqual([[1, 'ann']]);
    expect(await readOne({ schema }, 'no,who\n1,ann\n')).toMatchObject({
      names: ['id', 'name'],
      codes: ['MATCHED_BY_POSITION'],
    });
    expect((await readOne({ schema, dialect: { header: false } }, '1,ann\n')).rows).toEqual([[1, 'ann']]);
    expect((await readOne({ schema }, 'id,name,n\n1,ann,5\n')).rows).toEqual([[1, 'ann', 5]]);
    expect((await readOne({ schema: { ...schema, fieldsMatch: 'superset' } }, 'id\n1\n')).rows).toEqual([[1, null]]);
    await expect(readOne({ schema }, 'id\n1\n')).rejects.toMatchObject({ code: 'FIELD_MISMATCH' });
  });

  test('reads inline data, parts, and a schema in its own file', async () => {
    const schema = { fields: [ID, NAME] };
    const both = [
      [1, 'ann'],
      [2, 'bob'],
    ];
    for (const data of [
      [['id', 'name'], ...both],
      [
        { name: 'ann', id: 1 },
        { id: '2', name: 'bob' },
      ],
    ]) {
      expect((await readAll(packageOf({ path: undefined, data, schema })())).rows).toEqual(both);
    }
    const files = { 'a.csv': 'id,name\n1,ann', 'b.csv': 'id,name\n2,bob\n', 's.json': JSON.stringify(schema) };
    expect((await readAll(packageOf({ path: ['a.csv', 'b.csv'], schema: 's.json' }, files)())).rows).toEqual(both);
  });

  test('joins parts that each are a whole file', async () => {
    const parts = {
      'a.csv.gz': gzipSync('name\nann'),
      'b.csv': '\ufeffname\r\nbob\n',
      'c.csv': 'name',
      'd.csv.gz': gzipSync('zoë'),
    };
    const at = packageOf({ path: Object.keys(parts), schema: { fields: [NAME] } }, parts);
    expect((await readAll(at())).rows).toEqual([['ann'], ['bob'], ['zoë']]);
    await expect(readAll(packageOf({ path: ['a.parquet', 'a.parquet'] }, { 'a.parquet': '' })())).rejects.toThrow(
      /several parts/,
    );
  });

  test('skips the spaces after delimiters only as the dialect says', async () => {
    const schema = { fields: [ID, NAME] };
    const names = async (skipInitialSpace: boolean, csv: string) =>
      (await readOne({ schema, dialect: { skipInitialSpace } }, csv)).rows.map(([, name]) => name);
    expect(await names(false, 'id, name\n1, ann\n')).toEqual([' ann']);
    expect(await names(true, 'id,name\n1,ann\n2, bob\n')).toEqual(['ann', 'bob']);
  });

  test('leaves the values of JSON as they are in a field of any type', async () => {
    const data = [
      { id: 1, v: 5 },
      { id: 2, v: '5' },
    ];
    const at = packageOf({ path: undefined, data, schema: { fields: [{ name: 'id' }, { name: 'v', type: 'any' }] } });
    expect((await readAll(at())).rows).toEqual(data.map(Object.values));
  });

  test('drops the constraints that values break, and holds an edited resource of its own to them', async () => {
    const schema = { fields: [ID, { ...NAME, constraints: { maxLength: 2 } }], primaryKey: 'id' };
    const at = packageOf({ schema }, { 't.csv': 'id,name\n1,ann\n,bo\n' });
    const { notices } = await copy(at(), at('t.db'));
    expect(notices.map(({ code, lines }) => [code, lines])).toEqual([
      ['CONSTRAINT_DROPPED', [3]],
      ['CONSTRAINT_DROPPED', [2]],
    ]);
    await copy(at(), at('again.zip'));
    expect((await readAll(at('again.zip'))).rows).toEqual((await readAll(at())).rows);
    await expect(copy(fromRecords([{ id: 1, name: 'ann' }]), `${at()}#t`, { mode: 'replace' })).rejects.toThrow(
      /longer than/,
    );
    const unheld = await readOne(
      { schema: { fields: [ID, NAME], primaryKey: 'id' }, decant: { version: 1 } },
      'id,name\n,ann\n',
    );
    expect(unheld).toMatchObject({ rows: [[null, 'ann']], codes: ['CONSTRAINT_DROPPED'] });
    const lacking = { fields: [ID, { ...NAME, constraints: { required: true } }], fieldsMatch: 'superset' };
    expect((await readOne({ schema: lacking, decant: { version: 1 } }, 'id\n1\n')).codes).toEqual([
      'CONSTRAINT_DROPPED',
    ]);
    const price = { name: 'price', type: 'number', decant: { precision: 5, scale: 2 } };
    await expect(readOne({ schema: { fields: [price] }, decant: { version: 1 } }, 'price\n1.005\n')).rejects.toThrow(
      /line 2.*rounded/,
    );
  });

  test('takes a marker for null though it looks like a value', async () => {
    const { rows } = await readOne({ schema: { fields: [ID], missingValues: ['-999'] } }, 'id\n1\n-999\n');
    expect(rows).toEqual([[1], [null]]);
  });

  test.each([
    '../t.csv',
    'a/../../t.csv',
    '/t.csv',
    'a/.hidden/t.csv',
    '..\\t.csv',
    'C:t.csv',
    'https://example.invalid/t.csv',
    'link.csv',
  ])('refuses the path %s, and never deletes what it names', async (path) => {
    const outside = scratch({ 't.csv': 'id\n1\n' })('t.csv');
    const at = packageOf({ path, format: 'csv' });
    symlinkSync(outside, at('link.csv'));
    await expect(readAll(at())).rejects.toThrow(/leaves the package|URL/);
    await expect(copy(fromRecords([{ id: 2 }]), `${at()}#t`, { mode: 'replace' })).rejects.toThrow(
      /leaves the package|URL/,
    );
    await openStore(at()).destroyDataset('t');
    expect(readFileSync(outside, 'utf8')).toBe('id\n1\n');
  });

  test('names what is wrong with a package', async () => {
    await expect(readAll(packageOf({})())).rejects.toThrow(/"t.csv".*no such file/);
    await expect(readAll(packageOf({ path: 5 })())).rejects.toThrow(/resources\.0\.path/);
    await expect(readAll(scratch({ 'datapackage.json': '{"resou' })())).rejects.toThrow(/not JSON/);
  });

  test('keeps a field as text if values break its type, unless it is pinned', async () => {
    const folder = packageOf({ schema: { fields: [ID] } }, { 't.csv': 'id\n1\nnfp\n' })();
    expect(await readAll(folder)).toMatchObject({
      rows: [['1'], ['nfp']],
      notices: [{ code: 'KEPT_AS_TEXT', lines: [3] }],
    });
    await expect(readAll(folder, { types: { id: 'integer' } })).rejects.toThrow(/line 3, field "id"/);
    await expect(copy(fromRecords([{ id: 2 }]), `${folder}#t`, { mode: 'append' })).rejects.toThrow(/break the schema/);
  });
});

describe('writing', () => {
  test('keeps the rest of a package, and the name and description of what it changes', async () => {
    const at = scratch(SHOP);
    const before = descriptorIn(at());
    await copy(fromRecords([{ id: 3, born: 2001 }]), `${at()}#people`, { mode: 'append' });
    const after = descriptorIn(at());
    expect({ ...after, resources: after.resources.slice(1) }).toEqual({
      ...before,
      resources: before.resources.slice(1),
    });
    expect(after.resources[0]).toMatchObject({
      title: 'People',
      path: 'people.csv',
      schema: { fields: before.resources[0].schema.fields },
    });
    expect(after.resources[0].bytes).toBeUndefined();
    expect(readFileSync(at('people.csv'), 'utf8')).toBe('id,born\n1,1990\n2,1985\n3,2001\n');
    expect(readdirSync(at()).sort()).toEqual(Object.keys(SHOP).sort());
  });

  test('takes metadata along to another package, without keys that would lead nowhere', async () => {
    const [from, to] = [scratch(SHOP), scratch()];
    await copy(from(), to('all'), { to: 'datapackage' });
    expect(descriptorIn(to('all'))).toMatchObject({
      licenses: [{ name: 'CC0-1.0' }],
      resources: [{ title: 'People' }, { schema: { foreignKeys: [{ fields: 'id' }] } }],
    });
    await copy(`${from()}#orders`, to('one/datapackage.json'));
    expect(descriptorIn(to('one')).resources[0].schema.foreignKeys).toBeUndefined();
  });

  test('holds new rows to the fields that the old schema requires', async () => {
    const replacing = copy(fromRecords([{ id: 1 }, { id: null }]), `${scratch(SHOP)()}#people`, { mode: 'replace' });
    await expect(replacing).rejects.toThrow(/row 2, field "id".*required/);
  });

  test('spells times and booleans as the standard does, and leaves another target its own spelling', async () => {
    const csv = 'at,ok\n2024-01-31 10:30:00,tRUE\n,false\n';
    const at = scratch({ 't.csv': csv });
    await copy(at('t.csv'), [at('p/datapackage.json'), at('again.csv')]);
    expect(readFileSync(at('p/data/t.csv'), 'utf8')).toBe('at,ok\n2024-01-31T10:30:00,true\n,false\n');
    expect(readFileSync(at('again.csv'), 'utf8')).toBe(csv);
  });

  test('spells infinity as the standard does', async () => {
    const at = scratch();
    const fields: Field[] = [{ name: 'n', type: 'decimal' }];
    await copy(fromRecords([{ n: Number.NEGATIVE_INFINITY }], { fields }), at('datapackage.json#t'));
    expect(readFileSync(at('data/t.csv'), 'utf8')).toBe('n\n-INF\n');
    expect((await readAll(at())).rows).toEqual([[Number.NEGATIVE_INFINITY]]);
  });

  test('refuses to break a foreign key', async () => {
    const at = scratch(SHOP);
    await expect(openStore(at()).destroyDataset('people')).rejects.toThrow(/foreign key of "orders"/);
    expect(readdirSync(at()).sort()).toEqual(Object.keys(SHOP).sort());
  });

  test('leaves no trace when it is aborted, or when the descriptor changes before the commit', async () => {
    const at = scratch(SHOP);
    const [fresh, late] = [target(at('a/b/datapackage.json#t')), target(`${at()}#t`)];
    for (const output of [fresh, late]) {
      await output.append({ id: 1 });
      await output.prepare();
    }
    await fresh.abort();
    writeFileSync(at('datapackage.json'), `${SHOP['datapackage.json']}\n`);
    await expect(late.commit()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    expect(readdirSync(at()).sort()).toEqual(Object.keys(SHOP).sort());
  });

  test('keeps the other files of a zipped folder', async () => {
    const path = scratch()('shop.zip');
    const writer = await ZipWriter.open({ write: async (bytes) => writeFileSync(path, bytes, { flag: 'a' }) });
    for (const [name, text] of Object.entries(SHOP)) await writer.add(`shop/${name}`, [Buffer.from(text)]);
    await writer.finish();
    await copy(fromRecords([{ id: 9 }]), `${path}#more`);
    const bytes = readFileSync(path);
    const zip = await openZip({
      chunks: async function* (start, end) {
        yield bytes.subarray(start, end);
      },
    });
    expect(zip.names).toContain('shop/notes.md');
    expect((await readAll(`${path}#people`)).rows).toEqual([
      [1, 1990],
      [2, 1985],
    ]);
    expect(await openStore(path).datasetNames()).toEqual(['people', 'orders', 'more']);
  });
});

describe.skipIf(lacks('frictionless'))('frictionless validate', () => {
  function validate(path: string) {
    const { stdout } = spawnSync(findProgram('frictionless') ?? '', ['validate', '--json', path], { encoding: 'utf8' });
    const { errors, tasks } = JSON.parse(stdout);
    return { errors: [errors, ...tasks.map((task: { errors: object[] }) => task.errors)].flat(), count: tasks.length };
  }

  test.each(['datapackage.json', 'edge.zip'])('accepts every type in %s', async (file) => {
    const path = scratch()(file);
    for (const [type, values] of Object.entries(EDGE_VALUES)) {
      const fields = [
        { ...ID, primaryKey: true },
        { name: 'a value', type, description: 'Any' },
      ] as Field[];
      await copy(
        fromRecords(
          [...values, null].map((value, id) => ({ id, 'a value': value })),
          { fields },
        ),
        `${path}#Edge ${type}`,
      );
    }
    const csv =
      'key;price;day;at;ok\n"";1.234,50 €;25.03.2024;2024-03-25 10:30;TRUE\nb;N/A;26.03.2024;2024-03-25 11:30;fAlSe\n';
    await copy(scratch({ 'local.csv': csv })('local.csv'), path, { key: ['key'] });
    expect(validate(path)).toEqual({ errors: [], count: 12 });
  });

  test('accepts a package that was copied and changed', async () => {
    const to = scratch()('copy');
    await copy(scratch(SHOP)(), to, { to: 'datapackage' });
    await copy(fromRecords([{ id: 2 }]), `${to}#orders`, { mode: 'append' });
    expect(existsSync(`${to}/data/orders.csv`)).toBe(true);
    expect(validate(`${to}/datapackage.json`)).toEqual({ errors: [], count: 2 });
  });
});

test('the format of a field with no type is not carried to the type that it gets', async () => {
  const path = packageOf({ schema: { fields: [{ name: 'id', format: 'binary' }] } }, { 't.csv': 'id\n1\nx\n' });
  const to = scratch()('again.zip');
  await copy(path(), to);
  expect((await readAll(to)).rows).toEqual([['1'], ['x']]);
});
