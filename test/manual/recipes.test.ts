import ExcelJS from 'exceljs';
import { MongoClient, ObjectId } from 'mongodb';
import pg from 'pg';
import { expect, test } from 'vitest';
import { readAll } from '../helpers.ts';
import { lacks } from '../servers/server.ts';
import { BLOCKS, commandsIn } from './pages.ts';
import { Workplace } from './workplace.ts';

const PAGE = 'docs/recipes.md';
const LINES = BLOCKS.filter(({ page }) => page === PAGE).flatMap(commandsIn);
const linesWith = (pattern: RegExp) => LINES.filter((line) => pattern.test(line));

test.skipIf(lacks('postgres'))('an untidy workbook lands with its types, and each bad row is set aside', async () => {
  const place = new Workplace(PAGE);
  const day = new Date('2024-03-25');
  const book = new ExcelJS.Workbook();
  book
    .addWorksheet('Orders 2024')
    .addRows([
      ['ACME order book'],
      [],
      ['Order No.', 'E-mail ', 'Order Date', 'Qty', 'Postcode'],
      [1, 'ann@example.com', day, 2, '01067'],
      [2, 'not known', '26/03/2024', 3, 10115],
      [3, 'cy@example.com', 'TBC', 1, 10117],
      [4, 'di@example.com', day, 'two', 10119],
      [],
      [1, 'ed@example.com', day, 1, 10178],
      [6, 'flo@example.com', day, -3, 10179],
      [],
      ['* prices exclude VAT'],
    ]);
  book.addWorksheet('Sheet2');
  await book.xlsx.writeFile(place.path('Order Book.xlsx'));
  for (const line of linesWith(/Order Book|rejects/)) await place.run(line);

  expect((await readAll(place.reach('env:WAREHOUSE#orders'))).rows).toEqual([
    [1, 'ann@example.com', '2024-03-25', 2, '01067'],
    [2, 'not known', '2024-03-26', 3, '10115'],
  ]);
  expect((await readAll(place.path('rejects.csv'), { select: ['line'] })).rows.flat()).toEqual([6, 7, 9, 10]);
});

test.skipIf(lacks('mongod'))('a collection becomes a sheet, without the field that is excluded', async () => {
  const place = new Workplace(PAGE);
  const _id = new ObjectId();
  const client = new MongoClient(await place.localised('mongodb://localhost/shop'));
  const users = [
    { _id, createdAt: new Date('2024-05-01T10:00:00Z'), passwordHash: 'x', tags: ['a'], address: { city: 'Köln' } },
    { createdAt: new Date('2023-05-01T10:00:00Z') },
  ];
  await client
    .db()
    .collection('users')
    .insertMany(users)
    .finally(() => client.close());
  for (const line of linesWith(/mongodb/)) await place.run(line);

  expect(await readAll(place.path('users.xlsx'))).toMatchObject({
    names: ['_id', 'createdAt', 'tags', 'address.city'],
    rows: [[_id.toHexString(), '2024-05-01T10:00:00Z', '["a"]', 'Köln']],
  });
});

test.skipIf(lacks('postgres'))('a sync follows changes, survives a failed night, and is repaired in full', async () => {
  const place = new Workplace(PAGE);
  const [nightly, repair, proof] = linesWith(/env:SHOP/);
  await place.localised(nightly);
  const sql = async (name: string, text: string) => {
    const client = new pg.Client(place.env[name]);
    await client.connect();
    await client.query(text).finally(() => client.end());
  };
  const copied = async () =>
    (await readAll(place.reach('env:WAREHOUSE#orders'), { select: ['id', 'total'] })).rows.sort();
  await sql(
    'SHOP',
    `CREATE TABLE customers (id int PRIMARY KEY, updated_at timestamptz);
     CREATE TABLE orders (id int PRIMARY KEY, total numeric, updated_at timestamptz);
     INSERT INTO customers VALUES (1, '2024-01-01');
     INSERT INTO orders VALUES (1, 10, '2024-01-01'), (2, 20, '2024-01-02'), (3, 30, '2024-01-03')`,
  );
  await place.run(nightly);

  await sql('WAREHOUSE', 'ALTER TABLE orders ADD CONSTRAINT small CHECK (total < 100)');
  await sql(
    'SHOP',
    `ALTER TABLE orders ADD coupon text DEFAULT 'none';
     UPDATE orders SET total = 300, updated_at = '2024-01-04' WHERE id = 3;
     DELETE FROM orders WHERE id = 2`,
  );
  await place.run(nightly, 1);
  expect(await copied()).toEqual([
    [1, 10],
    [2, 20],
    [3, 30],
  ]);

  await sql('WAREHOUSE', 'ALTER TABLE orders DROP CONSTRAINT small');
  expect((await place.run(nightly)).stderr).toMatch(/Copied 1 row from env:SHOP#orders \(updated_at from 2024-01-03T/);
  expect(await copied()).toEqual([
    [1, 10],
    [3, 300],
  ]);

  expect((await place.run(proof, 1)).stdout).toContain('id=1: coupon none → null');
  await place.run(repair);
  await place.run(proof);
});
