// JSON and JSON Lines against JSON.parse.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { DecantError, Decimal } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { chunkSizes, readBothWays, readInChunks } from '../chunks.ts';
import { mutate, mutations } from '../mutations.ts';
import { fuzzTarget, outcomeOf } from '../target.ts';

const WORDS = [
  ...'{}[]",:\\\n\r\t -.e01',
  'null',
  'true',
  '\\u',
  '\\ud800',
  '\\u0061',
  '"a":1,',
  '1e400',
  '},{',
  '0.10',
  '-0',
];
const keys = fc.constantFrom('a', 'ab', 'b', 'é"', '', '__proto__', 'a.b');
const values = fc.oneof(
  fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
  fc.integer(),
  fc.string(),
  fc.constantFrom('2024-02-29', '2024-02-29T01:02:03.450Z', '2024-02-29T01:02:03', '\ud800', 2.5, null),
);
const records = fc.array(fc.dictionary(keys, values), { minLength: 1, maxLength: 8 });
const edits = fc.option(
  mutations(WORDS).map((all) => all.slice(0, 2)),
  { freq: 4 },
);

const isRecord = (item: unknown): item is object => typeof item === 'object' && item !== null && !Array.isArray(item);

/** Numbers as JSON.parse rounds them. */
function rounded(value: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof Decimal || typeof value === 'number') return Number(`${value}`) + 0;
  if (Array.isArray(value)) return value.map(rounded);
  return isRecord(value) ? new Map(Object.entries(value).map(([key, item]) => [key, rounded(item)])) : value;
}

const filled = (entries: [string, unknown][]) =>
  new Map(entries.filter(([, value]) => value !== null).map(([key, value]) => [key, rounded(value)]));

function oracleItems(text: string, isLines: boolean): unknown {
  try {
    return isLines
      ? text.split('\n').flatMap((line) => (/^[ \t\r]*$/.test(line) ? [] : [JSON.parse(line)]))
      : JSON.parse(text);
  } catch {
    return undefined;
  }
}

const ofRecords = fuzzTarget(
  fc.record({ items: records, indent: fc.constantFrom(0, 1, 'lines' as const), edits, sizes: chunkSizes }),
  async ({ items, indent, edits: damage, sizes }) => {
    const isLines = indent === 'lines';
    const valid = isLines ? items.map((item) => JSON.stringify(item)).join('\n') : JSON.stringify(items, null, indent);
    const text = mutate(valid, damage ?? []).toString();
    const table = await readBothWays(isLines ? 'data.ndjson' : 'data.json', text, sizes);
    const expected = oracleItems(text, isLines);
    const isRefused = table instanceof DecantError || table.badRows.length > 0;
    if (expected === undefined) {
      // Items may also follow each other with anything or nothing between them, over any number of lines.
      const mayBeSequence = /[\]}]\s*,?\s*[[{]/.test(text) && (isLines || /\]\s*\[/.test(text) || text[0] !== '[');
      const hasLastComma = /,\s*\]?\s*$/.test(text);
      assert.ok(
        isRefused || mayBeSequence || hasLastComma || !/^\s*[[{]/.test(text),
        'It read what JSON.parse refuses.',
      );
      return 'invalid';
    }
    if (!Array.isArray(expected) || !expected.every(isRecord)) return 'not records';
    if (isRefused) {
      assert.match(table instanceof DecantError ? table.reason : table.badRows[0].reason, /limit|twice/);
      return 'refused';
    }
    const found = table.rows.map((row) => filled(table.fields.map(({ name }, index) => [name, row[index]])));
    assert.deepEqual(
      found,
      expected.map((item) => filled(Object.entries(item))),
    );
    return 'agrees';
  },
);

const arrays = fc.array(fc.array(values, { maxLength: 3 }), { maxLength: 5 });
const wrapped = fc.dictionary(
  fc.constantFrom('data', 'columns', 'id', 'meta'),
  fc.oneof(records, arrays, fc.array(keys), values),
);

const ofAnything = fuzzTarget(
  fc.record({
    documents: fc.array(fc.oneof(wrapped, arrays, records, values), { minLength: 1, maxLength: 2 }),
    name: fc.constantFrom('data.json', 'data.ndjson', 'download'),
    expand: fc.boolean(),
    edits,
    sizes: chunkSizes,
  }),
  async ({ documents, name, expand, edits: damage, sizes }) => {
    const bytes = mutate(documents.map((each) => JSON.stringify(each)).join('\n'), damage ?? []);
    // The order of expanded fields depends on which batch each is first seen in.
    return outcomeOf(await (expand ? readInChunks(name, bytes, sizes, { expand }) : readBothWays(name, bytes, sizes)));
  },
);

export default anyOf({ records: ofRecords, anything: ofAnything });
