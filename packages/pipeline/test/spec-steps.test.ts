import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { project } from './spec-helpers.ts';

const FILES = {
  'sales.csv':
    'id,shop,day,price,units\n1,a,2024-01-02,0.10,3\n2,b,2024-02-03,2.5,\n3,a,2024-03-04,12345678901234567.89,1\n',
  'shops.csv': 'shop,town\na,Ayr\nb,Bath\n',
};
const SALES = ['load', { from: 'sales.csv' }] as [string, object];
const SHOPS = ['load', { from: 'shops.csv' }] as [string, object];
const only = (...fields: string[]) => ['select', { fields }];

const CASES: [string, unknown[], string][] = [
  ['filter by type', [['filter', { where: { day: { gte: '2024-02-01' }, units: { ne: null } } }], only('id')], 'id 3'],
  ['filter on every digit', [['filter', { where: { price: { gt: '12345678901234567.88' } } }], only('id')], 'id 3'],
  [
    'filter by list and text',
    [['filter', { where: { id: { in: [1, '2'] }, shop: { matches: '^a' } } }], only('id')],
    'id 1',
  ],
  ['filter in or out', [['filter', { in: [{ id: 1 }], out: [{ shop: 'a' }] }], only('id')], 'id 1 2'],
  [
    'derive exactly',
    [['derive', { fields: { target: 'x', operation: 'multiply', source: ['price', 'units', 1.1] } }], only('x')],
    'x 0.33 "" 13580246791358024.679',
  ],
  [
    'add_computed_field',
    [
      [
        'add_computed_field',
        {
          fields: [
            { target: 'a', operation: 'sum', source: ['id', 'units'] },
            { target: 'b', operation: 'format', with: '{{{shop}}}-{a}' },
            { target: 'c', operation: 'max', source: ['id', 'units'] },
            { target: 'd', operation: 'avg', source: ['id', 'units'] },
            { target: 'e', operation: 'join', source: ['shop', 'id'], with: '/' },
            { target: 'id', operation: 'constant', with: true },
          ],
        },
      ],
      only('id', 'b', 'c', 'd', 'e'),
    ],
    'id,b,c,d,e true,{a}-4,3,2,a/1 true,{b}-2,2,2,b/2 true,{a}-4,3,2,a/3',
  ],
  ['sort', [['sort', { by: ['shop', { field: 'id', order: 'desc' }] }], only('id')], 'id 3 1 2'],
  ['sort by a template', [['sort', { 'sort-by': '{shop}:{id}', reverse: true }], only('id')], 'id 2 3 1'],
  [
    'rename and drop',
    [
      ['dropFields', { fields: [{ regex: '^(day|price|u.*)$' }] }],
      ['rename', { fields: { id: 'n' } }],
      ['sample', { first: 1 }],
    ],
    'n,shop 1,a',
  ],
  ['delete_fields', [['delete_fields', { fields: ['.*i.*', 'day'] }], ['dropDuplicates']], 'shop a b'],
  [
    'set_types',
    [
      ['set_types', { types: { 'd.y': { type: 'datetime' }, 'price|units|shop': null } }],
      ['sample', { first: 1 }],
    ],
    'id,day 1,2024-01-02T00:00:00',
  ],
  [
    'find_replace',
    [
      [
        'find_replace',
        { fields: [{ name: 'day', patterns: [{ find: '(?P<y>\\d+)-(\\d+).*', replace: '\\2$\\g<y>' }] }] },
      ],
      only('day'),
    ],
    'day 01$2024 02$2024 03$2024',
  ],
  ['findReplace', [['findReplace', { fields: 'shop', find: 'a', replace: '$1' }], only('shop')], 'shop $1 b $1'],
  ['deduplicate', [['set_primary_key', { 'primary-key': ['shop'] }], 'deduplicate', only('id')], 'id 1 2'],
  ['aggregate', [['aggregate', { by: 'shop', fields: { n: { sum: 'units' } } }]], 'shop,n a,4 b,'],
  [
    'unpivot',
    [only('id', 'units'), ['unpivot', { fields: 'units', key: 'what', dropNulls: true }]],
    'id,what,value 1,units,3 3,units,1',
  ],
  [
    'unpivot by schema',
    [
      only('id', 'units'),
      [
        'unpivot',
        {
          unpivot: [{ name: 'u(.*)', keys: { k: '\\1' } }],
          extraKeyFields: [{ name: 'k' }],
          extraValueField: { name: 'v', type: 'number' },
        },
      ],
    ],
    'id,k,v 1,nits,3 2,nits, 3,nits,1',
  ],
  ['join to a location', [['join', { with: 'shops.csv', on: 'shop' }], only('town')], 'town Ayr Bath Ayr'],
  [
    'join a source to a target',
    [
      SHOPS,
      [
        'join',
        {
          source: { name: 'sales', key: ['shop'], delete: true },
          target: { name: 'shops', key: '{shop}' },
          fields: { n: { aggregate: 'count' }, id: { aggregate: 'avg' } },
        },
      ],
    ],
    'shop,town,n,id a,Ayr,2,2 b,Bath,1,2',
  ],
  [
    'join with no target key',
    [
      [
        'join',
        {
          source: { name: 'sales', key: ['shop'], delete: true },
          target: { name: 't', key: null },
          fields: { shop: null, top: { name: 'id', aggregate: 'max' } },
        },
      ],
    ],
    'shop,top a,3 b,2',
  ],
  [
    'concatenate',
    [SHOPS, ['concatenate', { fields: { shop: null, what: ['town', 'id'] } }]],
    'shop,what a,1 b,2 a,3 a,Ayr b,Bath',
  ],
  [
    'duplicate',
    [only('id'), ['duplicate', { 'target-name': 'copy' }], ['sample', { resources: -1, first: 1 }], 'concatenate'],
    'id 1 2 3 1',
  ],
  [
    'delete_resource',
    [
      SHOPS,
      ['update_resource', { resources: 0, metadata: { name: 'old' } }],
      ['delete_resource', { resources: 'o.*' }],
      only('town'),
    ],
    'town Ayr Bath',
  ],
  ['auditRows', [only('units'), 'auditRows', only('field_name', 'null_count')], 'field_name,null_count units,1'],
];

test.each(CASES)('%s', async (_, steps, expected) => {
  const { run, read } = project(FILES, [SALES, ...(steps as never[]), ['save', { to: 'out.csv' }]]);
  await run();
  expect(read('out.csv').trim().replaceAll('\n\n', '\n""\n').replaceAll('\n', ' ')).toBe(expected);
});

test.each([
  [['select', { fields: 'id', resources: 'sale' }], 'There is no resource "sale". The resources are "sales", "shops".'],
  [['save', { to: 'out.csv' }], 'It is one table, and can\'t hold "sales", "shops"'],
  [['filter', { where: { id: 'one' }, resources: 0 }], '"one" is not a decimal'],
  [['set_types', { types: { nope: { type: 'date' } } }], 'No resource has a field "nope"'],
  [['checkUnique', { fields: 'shop' }], 'line 4, field "shop"'],
  [['check', { checks: [{ field: 'units', required: true }], resources: 'sales' }], 'line 3, field "units"'],
])('%j fails with its name', async (step, message) => {
  const { run } = project(FILES, [SALES, SHOPS, step as never]);
  await expect(run()).rejects.toMatchObject({ where: { step: step[0] }, message: expect.stringContaining(message) });
});

test('validate holds rows to the constraints of their schema, in its own spelling', async () => {
  const day = { name: 'day', type: 'date', format: '%d/%m/%Y', constraints: { minimum: '01/02/2024' } };
  const stepsOf = (validate: boolean) =>
    [
      ['load', { from: 'in.csv', schema: { fields: [day] } }],
      ['save', { to: 'out.csv' }, { validate }],
    ] as never[];
  const files = { 'in.csv': 'day\n03/02/2024\n31/01/2024\n' };
  await project(files, stepsOf(false)).run();
  await expect(project(files, stepsOf(true)).run()).rejects.toThrow(/Step "save".*line 3, field "day"/);
});

test('no target is committed unless all are', async () => {
  const { run, path } = project(FILES, [
    SALES,
    ['save', { to: 'first.db' }],
    ['dump', { 'out-file': 'second.zip' }],
    ['setTypes', { types: { price: 'integer' } }],
  ]);
  await expect(run()).rejects.toThrow('is not an integer');
  expect(['first.db', 'second.zip'].filter((name) => existsSync(path(name)))).toEqual([]);
});

test('a dump replaces the package that was there, and takes the place of no other file', async () => {
  const { run, runAll, write, path, read } = project({ ...FILES, 'out/data/shops.csv': 'mine' }, [
    SALES,
    ['add_metadata', { title: 'Old', license: 'CC0' }],
    ['dump_to_path', { 'out-path': 'out' }],
  ]);
  await run();
  write(
    'pipeline-spec.yaml',
    `next:
      pipeline:
        - { run: add_resource, parameters: { name: far, url: 'https://example.test/far.csv?token=abc' } }
        - { run: load, parameters: { from: shops.csv } }
        - { run: update_package, parameters: { title: New } }
        - { run: dump_to_path, parameters: { out-path: out } }`,
  );
  await runAll('next');
  const { resources, ...properties } = JSON.parse(read('out/datapackage.json'));
  expect(properties).toEqual({ title: 'New' });
  expect(resources).toMatchObject([{ url: 'https://example.test/far.csv?token=***' }, { path: 'data/shops-2.csv' }]);
  expect([readdirSync(path('out/data')), read('out/data/shops.csv')]).toEqual([['shops-2.csv', 'shops.csv'], 'mine']);
});

test('a package keeps its descriptions from load to dump, through a rename', async () => {
  const schema = { fields: [{ name: 'shop', type: 'string', osType: 'supplier:generic:id' }], primaryKey: 'shop' };
  const descriptor = { title: 'Shops', resources: [{ name: 'shops', title: 'All', path: 'shops.csv', schema }] };
  const { run, read } = project({ 'in/shops.csv': 'shop\na\n', 'in/datapackage.json': JSON.stringify(descriptor) }, [
    ['load_resource', { url: 'in/datapackage.json', resource: 'sh.*' }],
    ['rename', { fields: { shop: 'code' } }],
    ['dump_to_path', { 'out-path': 'out' }],
  ]);
  await run();
  expect(JSON.parse(read('out/datapackage.json'))).toMatchObject({
    title: 'Shops',
    resources: [
      { title: 'All', schema: { fields: [{ name: 'code', osType: 'supplier:generic:id' }], primaryKey: ['code'] } },
    ],
  });
});

test('a field that takes the name of a dropped one takes neither its description nor its key', async () => {
  const schema = { fields: [{ name: 'shop', type: 'string', title: 'Shop' }], primaryKey: ['shop'] };
  const { run, read } = project(FILES, [
    ['load', { from: 'shops.csv', schema }],
    ['dropFields', { fields: 'shop' }],
    ['rename', { fields: { town: 'shop' } }],
    ['dump_to_path', { 'out-path': 'out' }],
  ]);
  await run();
  expect(JSON.parse(read('out/datapackage.json')).resources[0].schema).toEqual({
    fields: [{ name: 'shop', type: 'string' }],
  });
});

test('SQL steps bind their values', async () => {
  const { run, write, path, runAll } = project(FILES, [
    SHOPS,
    ['dump_to_sql', { engine: 'sqlite:///shop.db', tables: { towns: { 'resource-name': 'shops' } } }],
    [
      'execute',
      {
        database: 'shop.db',
        sql: 'update towns set town = {town} where shop = {shop}',
        values: { town: "x'; --", shop: 'b' },
      },
    ],
  ]);
  await run();
  write(
    'pipeline-spec.yaml',
    `next:
      pipeline:
        - { run: load, parameters: { from: sales.csv } }
        - { run: query, parameters: { database: shop.db, fields: shop, sql: 'select town from towns where shop in {shop}' } }
        - { run: query, parameters: { database: shop.db, name: counts, sql: 'select count(*) as n from towns' } }
        - { run: save, parameters: { to: out/, format: csv } }`,
  );
  await runAll('next');
  expect((await readAll(path('out/sales.csv'))).rows).toEqual([['Ayr'], ["x'; --"]]);
  expect((await readAll(path('out/counts.csv'))).rows).toEqual([[2]]);
});

test('httpJson and flatten', async () => {
  const server = createServer(({ url, headers }, response) => {
    const items = url?.includes('page=2') ? [] : [{ user: { key: headers['x-key'] } }];
    response.end(JSON.stringify({ items }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/users`;
  const { run, read } = project({}, [
    ['httpJson', { url, records: 'items', paging: { page: 'page' }, headers: { 'x-key': 'k' } }],
    ['flatten', { separator: '.' }],
    ['save', { to: 'out.csv' }],
  ]);
  await run();
  expect(read('out.csv')).toBe('user.key\nk\n');
});
