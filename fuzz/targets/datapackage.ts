// Descriptors with odd or damaged properties give rows or a refusal, and what is read can be written as a package again.
import { deepStrictEqual } from 'node:assert';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { copy, DecantError, source } from '../../src/index.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal, outcomeOf, readTable } from '../target.ts';

const FILES = {
  't.csv': 'id,v\n1,2024-01-31\n2,""\n3,"1,5"\n',
  'u.csv': 'id;v\n4;true\n5; 7 €',
  't.json': '[{"id":1,"v":[1]},{"id":2,"v":1.5}]',
  's.json': '{"fields":[{"name":"id"},{"name":"v"}]}',
};
const TYPES = 'string number integer boolean object array list datetime date time year geopoint any'.split(' ');

/** One of these, or now and then a value of any other shape. */
const usually = (...values: unknown[]) =>
  fc.oneof(
    { weight: 30, arbitrary: fc.noBias(fc.constantFrom(...values)) },
    { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) },
  );
const some = (properties: Record<string, fc.Arbitrary<unknown>>, ...requiredKeys: string[]) =>
  fc.record(properties, { requiredKeys });

const markers = usually([], [''], ['1', { value: '2' }]);
const field = some(
  {
    name: usually('id', 'v', 'V', '', '__proto__'),
    type: usually(...TYPES),
    format: usually('default', 'any', 'binary', '%Y-%m-%d', 'fmt:%d%', '%Q', '%Y%Y(['),
    decimalChar: usually(',', '.'),
    groupChar: usually(',', '', ' '),
    bareNumber: usually(false),
    trueValues: usually(['1'], []),
    missingValues: markers,
    constraints: usually({ required: true }, { maxLength: 0 }, { minimum: 'x', enum: [null] }),
  },
  'name',
);
const schema = some(
  {
    fields: fc.array(field, { maxLength: 3 }),
    primaryKey: usually('id', ['id', 'id'], []),
    missingValues: markers,
    fieldsMatch: usually('exact', 'partial', ['superset']),
    foreignKeys: usually([{ fields: 'id', reference: { resource: '', fields: 'v' } }]),
    uniqueKeys: usually([['id'], 5]),
  },
  'fields',
);
const dialect = some({
  delimiter: usually(',', ';', '', '"', 'ab'),
  quoteChar: usually('"', '', ','),
  escapeChar: usually('\\', ''),
  commentChar: usually('#', '', '1'),
  header: usually(true, false),
  headerRows: usually([], [1], [2, 1], [2 ** 40]),
  nullSequence: usually('1', ''),
  skipInitialSpace: usually(true, false),
});
const content = fc.oneof(
  {
    weight: 5,
    arbitrary: some(
      { path: usually(...Object.keys(FILES), ['t.csv', 'u.csv'], [], '', '.', 't.csv/x', 'x'.repeat(300)) },
      'path',
    ),
  },
  { weight: 1, arbitrary: some({ data: usually([['id', 'v'], [1]], [{ id: 1 }], 'id\n1', []) }, 'data') },
);
const properties = some({
  name: usually('t', '', 'a/b'),
  schema: fc.oneof({ weight: 9, arbitrary: schema }, { weight: 1, arbitrary: usually('s.json', 't.csv') }),
  dialect: fc.oneof(dialect, usually({}, 's.json')),
  encoding: usually('utf-8', 'utf-8', 'latin1', 'utf-16le'),
  decant: usually({ version: 1 }, undefined, undefined),
});
const descriptors = fc
  .tuple(content, properties)
  .map((parts) => JSON.stringify({ resources: [Object.assign({}, ...parts)] }));

export default fuzzTarget(fc.oneof(descriptors, descriptors, mutated(descriptors)), async (descriptor) => {
  const folder = mkdtempSync(join(tmpdir(), 'decant-fuzz-'));
  try {
    for (const [name, text] of Object.entries({ ...FILES, 'datapackage.json': descriptor }))
      writeFileSync(join(folder, name), text);
    const table = await orRefusal(() => readTable(source(folder)));
    if (table instanceof DecantError) return outcomeOf(table);
    if (table.fields.length === 0) return 'empty';
    const zip = join(folder, 'again.zip');
    const copied = await orRefusal(() => copy(folder, zip));
    if (copied instanceof DecantError) return `not written: ${copied.code}`;
    deepStrictEqual((await readTable(source(zip))).rows, table.rows);
    return 'read';
  } finally {
    rmSync(folder, { recursive: true });
  }
});
