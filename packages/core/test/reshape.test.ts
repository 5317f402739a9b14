import { writeFileSync } from 'node:fs';
import { audit, copy, describe, diff, fromRecords, openStore } from 'decant';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

const BOOK = 'Secret,Order No.,Unit Price (€),Changed\nx,1,2.5,10\ny,2,-1,5000\n';
const SHAPE = { exclude: ['Secret'], rename: { Changed: 'Version' }, names: 'snake' } as const;

test('a copy, an audit and a diff see the same fields under the same options', async () => {
  const path = scratch({ 'Order Book.csv': BOOK });
  const from = path('Order Book.csv');
  await copy(from, path('shop.db'), SHAPE);
  expect((await readAll(path('shop.db#order_book'))).names).toEqual(['order_no', 'unit_price', 'version']);

  const audited = await audit(from, { ...SHAPE, check: [{ field: 'unit_price', minimum: 0 }] });
  expect(audited.checks).toMatchObject([{ fields: ['unit_price'], failedCount: 1 }]);
  expect(audited.schema.fields.map(({ name }) => name)).toEqual(['order_no', 'unit_price', 'version']);
  expect((await audit(from, SHAPE)).fields[1]).toMatchObject({ name: 'unit_price', min: -1 });

  expect((await diff(from, path('shop.db'), SHAPE)).equal).toBe(true);
  writeFileSync(from, BOOK.replace('2.5', '3'));
  const changed = await diff(from, path('shop.db'), { ...SHAPE, key: ['order_no'] });
  expect(changed.changed).toMatchObject([{ cells: [{ field: 'unit_price', from: '3', to: '2.5' }] }]);
});

test('a diff leaves a field out of whichever side has it, and refuses one that neither has', async () => {
  const sides = () => [fromRecords([{ at: 1, id: 1 }]), fromRecords([{ loaded: 9, id: 1, at: 2 }])] as const;
  expect((await diff(...sides(), { exclude: ['at', 'loaded'] })).equal).toBe(true);
  expect((await diff(...sides(), { exclude: ['at'] })).b.ownFields).toEqual(['loaded']);
  await expect(diff(...sides(), { exclude: ['nope'] })).rejects.toMatchObject({ code: 'UNKNOWN_FIELD' });
});

test('an incremental copy finds its table, its cursor and its keys under their new names', async () => {
  const path = scratch({ 'Order Book.csv': `${BOOK}z,3,1,20\n` });
  const options = { ...SHAPE, key: ['order_no'], incremental: 'Changed', deleteMissing: true };
  await copy(path('Order Book.csv'), path('shop.db'), options);
  writeFileSync(path('Order Book.csv'), BOOK);
  const { datasets } = await copy(path('Order Book.csv'), path('shop.db'), options);
  expect(datasets).toMatchObject([{ rowsWritten: 1, since: { field: 'Changed', value: '4000' } }]);
  expect((await readAll(path('shop.db'))).rows.map(([id]) => id)).toEqual([1, 2]);
  await expect(copy(path('Order Book.csv'), path('shop.db'), { ...options, exclude: ['Changed'] })).rejects.toThrow(
    /--incremental needs/,
  );
});

test('a blank sheet does not stop the copy of a workbook, but it does not pass for an emptied table', async () => {
  const path = scratch({ 'old.csv': 'id\n1\n' });
  const book = new ExcelJS.Workbook();
  book.addWorksheet('Sheet1');
  book.addWorksheet('Orders 2024').addRows([['id'], [1]]);
  book.addWorksheet('Sheet2');
  await book.xlsx.writeFile(path('book.xlsx'));
  const { datasets } = await copy(path('book.xlsx'), path('shop.db'), { names: 'snake' });
  expect(datasets.map(({ targets }) => targets)).toEqual([[], [path('shop.db#orders_2024')], []]);
  await using store = openStore(path('shop.db'));
  expect(await store.datasetNames()).toEqual(['orders_2024']);

  await copy(path('old.csv'), path('other.db#Sheet2'));
  await expect(copy(path('book.xlsx'), path('other.db'), { mode: 'replace' })).rejects.toMatchObject({
    code: 'NO_ROWS',
  });
  expect((await describe(path('other.db#Sheet2'))).rowCount).toBe(1);
});

test('in a copy of a whole store, a missing field is reported with its dataset', async () => {
  const path = scratch({ 'a.csv': 'id,at\n1,1\n', 'b.csv': 'id\n1\n' });
  await expect(copy(`${path()}/`, path('x.db'), { incremental: 'at', key: ['id'] })).rejects.toMatchObject({
    code: 'UNKNOWN_FIELD',
    where: { dataset: expect.stringMatching(/#b$/) },
  });
});
