import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { openZip, readAllBytes } from '@decant/io';
import { expect, onTestFinished, test } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { fiscalModel } from '../src/fiscal/model.ts';
import { project } from './spec-helpers.ts';

const modelOf = (osTypes: Record<string, string>) =>
  fiscalModel(Object.entries(osTypes).map(([name, osType]) => ({ name, osType })));

async function fileInZip(path: string, name: string) {
  const bytes = readFileSync(path);
  const zip = await openZip({
    size: bytes.length,
    async *chunks(start, end) {
      yield bytes.subarray(start, end);
    },
  });
  return (await readAllBytes(zip.file(name) as never, 1 << 20, name)).toString();
}

test('labels point to their codes, and parents lead the key', () => {
  const { model, primaryKey } = modelOf({
    Group: 'functional-classification:cofog:group:code',
    'Group name': 'functional-classification:cofog:group:label',
    Division: 'functional-classification:cofog:division:code',
    Note: 'unknown:string',
  });
  expect(primaryKey).toEqual(['Division', 'Group']);
  expect(model.dimensions).toEqual({
    'functional-classification': {
      dimensionType: 'classification',
      classificationType: 'functional',
      primaryKey: ['Division', 'Group'],
      attributes: {
        Group: { source: 'Group', title: 'Group', parent: 'Division' },
        Group_name: { source: 'Group name', title: 'Group name', labelfor: 'Group' },
        Division: { source: 'Division', title: 'Division' },
      },
    },
    unknown: { dimensionType: 'other', primaryKey: ['Note'], attributes: { Note: { source: 'Note', title: 'Note' } } },
  });
});

test('slugs lose accents, fall back on the type, and never collide', () => {
  const { fields } = modelOf({ 'Année (N)': 'date:fiscal-year', Année_N: 'value', 金額: 'value' });
  expect(fields.map(({ slug, type }) => [slug, type])).toEqual([
    ['Annee_N', 'integer'],
    ['Annee_N_2', 'number'],
    ['value', 'number'],
  ]);
});

test("a field's own spelling and a measure's currency are kept, and a field with no osType is left alone", () => {
  const { fields, model } = fiscalModel([
    { name: 'paid', osType: 'value', decimalChar: ',', currency: 'EUR' },
    { name: 'day', osType: 'date:generic', format: '%d.%m.%Y' },
    { name: 'memo' },
  ]);
  expect(fields).toMatchObject([{ decimalChar: ',' }, { format: '%d.%m.%Y' }, {}]);
  expect([fields[0].groupChar, fields[2]]).toEqual([undefined, { name: 'memo' }]);
  expect(model.measures).toEqual({ paid: { source: 'paid', title: 'paid', currency: 'EUR' } });
});

test.each([
  [{ a: 'date:generc' }, 'Did you mean "date:generic"?'],
  [{ a: 'activity:generic:program:label' }, 'needs a field with the osType activity:generic:program:code'],
  [{ a: 'date:fiscal-month' }, 'needs a field with the osType date:fiscal-year'],
])('%o is refused', (osTypes, message) => {
  expect(() => modelOf(osTypes)).toThrow(message);
});

test('a remote table is modelled and dumped whole, with a warning about its key', async () => {
  const csv = 'Office,Paid on,Amount,Vendor\nN,2024-03-01,"1,200.50",Acme\nS,2024-03-01,7,Bolt\nS,,8,Bolt\n';
  const server = createServer((_, response) => response.end(csv));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/files/Payments.csv?v=2`;
  const fields = [
    { name: 'Paid on', type: 'date', osType: 'date:generic' },
    { name: 'Amount', type: 'number', osType: 'value' },
    { name: 'Vendor', type: 'string', osType: 'supplier:generic:name' },
  ];
  const { run, path, log } = project({}, [
    ['simple_remote_source', { resources: [{ url, schema: { fields } }] }],
    'model',
    ['metadata', { metadata: { name: 'payments', countryCode: 'NZ' } }],
    'downloader',
    ['dump', { 'out-file': 'out.zip' }],
  ]);
  await run();
  const { steps } = await run();

  expect(steps.map(({ rowsIn, rowsOut }) => `${rowsIn}>${rowsOut}`)).toEqual(['0>0', '0>0', '0>0', '0>3', '3>3']);
  expect(await fileInZip(path('out.zip'), 'data/Payments.csv')).toBe(
    'Paid on,Amount,Vendor\n2024-03-01,1200.50,Acme\n2024-03-01,7,Bolt\n,8,Bolt\n',
  );
  const descriptor = JSON.parse(await fileInZip(path('out.zip'), 'datapackage.json'));
  expect(descriptor).toMatchObject({
    name: 'payments',
    countryCode: 'NZ',
    model: {
      measures: { Amount: { source: 'Amount', title: 'Amount' } },
      dimensions: { date: { primaryKey: ['Paid_on'] }, supplier: { dimensionType: 'entity', primaryKey: ['Vendor'] } },
    },
    resources: [
      {
        path: 'data/Payments.csv',
        schema: {
          primaryKey: ['Paid on'],
          fields: [
            { slug: 'Paid_on', format: 'fmt:%Y-%m-%d', conceptType: 'date' },
            { format: 'default', decimalChar: '.', groupChar: ',' },
            { osType: 'supplier:generic:name' },
          ],
        },
      },
    ],
  });
  expect(descriptor.resources[0].url).toBeUndefined();
  expect(log.join('\n')).toMatch(/warn \[dump\] Paid on is a primary key: 2 rows/);
});

test('the model converts rows that have been read already', async () => {
  const { run, path } = project({ 'in.csv': 'code,amount\n11,5\n12,6\n' }, [
    ['load', { from: 'in.csv' }],
    ['fiscal.model', { 'os-types': { code: 'budget-line-id', amount: 'value' } }],
    ['dump_to_path', { 'out-path': 'out' }],
  ]);
  await run();
  expect(await readAll(path('out/datapackage.json'))).toMatchObject({
    types: ['string', 'decimal'],
    rows: [
      ['11', 5],
      ['12', 6],
    ],
  });
});
