// Reading damaged workbooks, writing into them, and the round trip of any values.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { copy, DecantError, fromRecords, source } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { fuzzTarget, orRefusal, outcomeOf, readTable } from '../target.ts';
import { damagedFile, damagedParts, outcomeOfBook, readingParts, SAMPLES, sampleIn } from '../workbooks.ts';

const WORDS = [
  ...['row', 'c', 'v', 'is', 't', 'si', 'rPh', 'sheetData'].flatMap((name) => [
    `<${name}>`,
    `</${name}>`,
    `<${name}/>`,
  ]),
  ...['s', 'b', 'd', 'e', 'str', 'inlineStr'].map((type) => ` t="${type}" `),
  '_xD800_',
];
const sample = await sampleIn('xlsx');
const parts = await damagedParts(sample, /rels$|Content_Types|workbook|sheet\d|styles|Strings/, WORDS);
const path = join(SAMPLES, `written-${process.pid}.xlsx`);
process.on('exit', () => rmSync(path, { force: true }));

const writing = fuzzTarget(
  fc.tuple(
    parts.damages,
    fc.constantFrom('data', 'other', 'new'),
    fc.constantFrom('append' as const, 'replace' as const),
  ),
  async ([damage, sheet, mode]) => {
    const before = await parts.build(damage);
    writeFileSync(path, before);
    const result = await orRefusal(() => copy(fromRecords([{ group: 'c', number: 3 }]), `${path}#${sheet}`, { mode }));
    if (result instanceof DecantError) assert.ok(readFileSync(path).equals(before));
    else if (mode === 'replace') {
      const table = await orRefusal(() => readTable(source(`${path}#${sheet}`)));
      // Parts that the write had no need of are copied with their damage.
      if (table instanceof DecantError) assert.notEqual(await outcomeOfBook('xlsx', before), 'read', table.message);
      else assert.deepEqual(table.rows, [['c', 3]]);
    }
    return outcomeOf(result);
  },
);

const instants = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
const isoTexts = fc
  .oneof(instants, fc.date({ min: new Date('1899-12-01'), max: new Date('2100-01-01'), noInvalidDate: true }))
  .map((date) => date.toISOString());
const trimmed = (iso: string) => iso.replace(/\.?0*(?=Z?$)(?<=\.\d+)/, '');
const texts = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'_x0AD \r\n\t&<"=\0\ufffe', '_x000D_', '_x005F', 'N/A', 'Total', 'true') }),
);
const COLUMNS = {
  string: texts,
  integer: fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.bigInt(2n ** 53n, 2n ** 70n)),
  float: fc.double().map((number) => number + 0),
  boolean: fc.boolean(),
  date: isoTexts.map((iso) => iso.slice(0, 10)),
  time: isoTexts.map((iso) => iso.slice(11, -1)),
  datetime: isoTexts.map((iso) => iso.slice(0, -1)),
  timestamp: isoTexts,
};
const columns = fc
  .constantFrom(...(Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]))
  .chain((type) =>
    fc.record({ type: fc.constant(type), values: fc.array(fc.option<unknown>(COLUMNS[type]), { minLength: 1 }) }),
  );

const roundTrip = fuzzTarget(fc.tuple(columns, texts.filter(Boolean)), async ([{ type, values }, name]) => {
  rmSync(path, { force: true });
  const fields = [
    { name: 'id', type: 'integer' as const },
    { name: 'x', type },
  ];
  await copy(
    fromRecords(
      values.map((x, id) => ({ id, x })),
      { fields, name },
    ),
    path,
  );
  const { rows } = await readTable(source(path));
  const comparable = (value: unknown) =>
    value === null
      ? null
      : /time/.test(type)
        ? trimmed(`${value}`)
        : type === 'float'
          ? Number(`${value}`)
          : `${value}`;
  assert.deepEqual(
    rows.map(([, x]) => comparable(x)),
    values.map(comparable),
  );
  return type;
});

export default anyOf({ file: damagedFile('xlsx', sample), parts: readingParts('xlsx', parts), writing, roundTrip });
