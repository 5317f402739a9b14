// What the three SQL databases share: any column either refuses a value or gives it back.
import assert from 'node:assert/strict';
import fc, { type Arbitrary } from 'fast-check';
import { copy, DataError, DecantError, Decimal, type FieldType, fromRecords, source } from '../src/index.ts';
import { fuzzTarget, orRefusal, readTable } from './target.ts';

const digits = (most: number) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));
const instants = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
const isos = fc
  .oneof(
    instants,
    fc.nat().map((seconds) => new Date(seconds * 1000)),
  )
  .map((date) => date.toISOString());
const fractions = fc.oneof(
  fc.constant(''),
  digits(6).map((text) => `.${text}1`.slice(0, 7).replace(/0$/, '5')),
);
const clocks = fc.tuple(isos, fractions).map(([iso, fraction]) => iso.slice(0, 19) + fraction);
const signs = fc.constantFrom(...'\'"\\\t\n\r\0\x1a\x01;,N ?é😀', '\\N', "');", 'a', 'b', 'NULL');
export const texts = fc.oneof(
  fc.string({ unit: signs, maxLength: 6 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('a', 'a,b', 'b,a', 'a,a', "it's", '007', '1e3'),
  fc.tuple(signs, fc.constantFrom(250, 251, 70_000)).map(([sign, count]) => sign.repeat(count)),
);

/** As plain data. A decimal is its digits. */
const VALUES: Record<FieldType, Arbitrary<unknown>> = {
  string: texts,
  integer: fc.oneof(
    fc.integer({ min: -300, max: 2200 }),
    fc.integer(),
    fc.maxSafeInteger(),
    fc.bigInt(-(2n ** 64n), 2n ** 64n).filter((big) => !Number.isSafeInteger(Number(big))),
  ),
  decimal: fc
    .tuple(fc.constantFrom('', '-'), fc.oneof(digits(3), digits(30)), fc.oneof(digits(2), digits(20)))
    .map(([sign, whole, fraction]) => `${sign}${BigInt(whole) + 1n}.${fraction}`),
  // SQLite doesn't keep the sign of a zero.
  float: fc
    .oneof(
      fc.double(),
      fc.float(),
      fc.integer().map((cents) => cents / 100),
    )
    .map((number) => number + 0),
  boolean: fc.boolean(),
  date: isos.map((iso) => iso.slice(0, 10)),
  time: clocks.map((iso) => iso.slice(11)),
  datetime: clocks,
  timestamp: clocks.map((iso) => `${iso}Z`),
  json: fc.array(fc.oneof(fc.integer(), texts, fc.boolean()), { maxLength: 3 }),
  binary: fc.uint8Array({ maxLength: 300 }),
};

/** The database's own types for each type of field. Without one, Decant chooses. */
export type NativeTypes = Partial<Record<FieldType, string[]>>;

function tables(natives: NativeTypes) {
  const kinds = Object.keys(VALUES) as FieldType[];
  return fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 4 })).chain(([exists, length]) => {
    const column = fc.constantFrom(...kinds.filter((type) => !exists || natives[type])).chain((type) =>
      fc.record({
        type: fc.constant(type),
        native: exists ? fc.constantFrom(...(natives[type] ?? [])) : fc.constant(undefined),
        values: fc.array(fc.option(VALUES[type]), { minLength: length, maxLength: length }),
      }),
    );
    return fc.record({
      columns: fc.array(column, { minLength: 1, maxLength: exists ? 2 : 16 }),
      asText: fc.boolean(),
    });
  });
}

const comparable = (value: unknown, type: FieldType) =>
  type === 'decimal' && value !== null
    ? String(value)
        .replace(/(\.\d*?)0*$/, '$1')
        .replace(/\.$/, '')
    : value;

export function roundTrips(url: string, run: (sql: string) => unknown, natives: NativeTypes) {
  return fuzzTarget(tables(natives), async ({ columns, asText }) => {
    await run('DROP TABLE IF EXISTS t');
    if (columns[0].native) await run(`CREATE TABLE t (${columns.map(({ native }, index) => `c${index} ${native}`)})`);
    const fields = columns.map(({ type }, index) => ({ name: `c${index}`, type }));
    const rows = columns[0].values.map((_, row) =>
      columns.map(({ type, values: { [row]: value } }) =>
        type === 'decimal' && value !== null ? new Decimal(value as string) : value,
      ),
    );
    const records = rows.map((row) => Object.fromEntries(row.map((value, index) => [`c${index}`, value])));
    const values = fromRecords(records, { fields });
    const loaded = await orRefusal(async () => {
      await copy(values, `${url}#t`, { mode: 'append' });
      // The table's own cells, which are mostly text, go the way of a file's.
      if (asText) await copy(`${url}#t`, `${url}#t`, { mode: 'replace' });
    });
    if (loaded instanceof DecantError) {
      assert.ok(loaded instanceof DataError, loaded.message);
      return loaded.code;
    }
    const inPlainForm = (table: unknown[][]) =>
      table.map((row) => row.map((value, at) => comparable(value, fields[at].type)));
    assert.deepEqual(inPlainForm((await readTable(source(`${url}#t`))).rows), inPlainForm(rows));
    return 'kept';
  });
}
