// Our BSON against the driver's, both ways. The server checks the framing of all that it sends, so damaged documents
// count only if the driver still reads them.
import assert from 'node:assert/strict';
import { ByteWriter, parseJson, parseNumeral } from '@decant/core';
import fc from 'fast-check';
import {
  Binary,
  BSON,
  BSONRegExp,
  BSONSymbol,
  Code,
  Decimal128,
  Double,
  Int32,
  Long,
  MaxKey,
  MinKey,
  ObjectId,
  Timestamp,
  UUID,
} from 'mongodb';
import { documentOf } from '../../adapters/mongo/src/bson/build.ts';
import { putJson } from '../../adapters/mongo/src/bson/from-json.ts';
import { MISFIT, PUTS } from '../../adapters/mongo/src/bson/from-text.ts';
import { Decoder } from '../../adapters/mongo/src/read/decoder.ts';
import { DocumentSurvey } from '../../adapters/mongo/src/read/survey.ts';
import { NO_HINTS } from '../../adapters/mongo/src/server/catalog.ts';
import { DecantError, Decimal } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { mutate, mutations } from '../mutations.ts';
import { fuzzTarget, orRefusal } from '../target.ts';

const EXACT = { promoteValues: false, bsonRegExp: true } as const;
const bytesOf = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });
const texts = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
const numerals = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?(e[+-]?\d{1,3})?$/, { size: 'max' });
const longs = fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-(2n ** 54n), 2n ** 54n));
const SCALARS: fc.Arbitrary<unknown>[] = [
  texts,
  texts.map((text) => new BSONSymbol(text)),
  fc.boolean(),
  fc.date({ noInvalidDate: true }),
  fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true }),
  fc.integer().map((number) => new Int32(number)),
  longs.map((number) => Long.fromBigInt(number)),
  fc.double().map((number) => new Double(number)),
  numerals.map((text) => Decimal128.fromStringWithRounding(text)),
  bytesOf(16).map((bytes) => new Decimal128(bytes)),
  bytesOf(12).map((bytes) => new ObjectId(bytes)),
  bytesOf(16).map((bytes) => new UUID(bytes)),
  fc.tuple(fc.uint8Array(), fc.constantFrom(0, 2, 4, 128)).map(([bytes, subtype]) => new Binary(bytes, subtype)),
  fc.constantFrom(new BSONRegExp('a.', 'i'), new Code('f()', { a: 1 }), new MinKey(), new MaxKey(), new Timestamp(7n)),
];
const keys = fc.constantFrom('a', 'ab', 'b', 'a.b', '', '$x', 'é"', '1');
const { value: anyValues } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(...SCALARS, fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
  ),
}));
const kinds = fc.constantFrom(...SCALARS);
const documents = fc.oneof(
  fc.array(fc.dictionary(keys, anyValues, { maxKeys: 4 }), { minLength: 1, maxLength: 4 }),
  fc
    .tuple(kinds, kinds)
    .chain(([one, other]) => fc.array(fc.record({ a: one, b: fc.oneof(one, other) }), { minLength: 1 })),
);

/** Equal numbers, however they are written, give equal results. */
const numberOf = (text: string) => ({ number: parseNumeral(text) ?? text });

/** What the docs say that a value of the driver's reads as, or `undefined` where that is Extended JSON. */
function expectedOf(value: unknown, isInJson: boolean): unknown {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (value instanceof Date) return value.toISOString().replace(/(?<=^(?!0000)\d{4}-.*)\.000Z/, 'Z');
  if (value instanceof BSONSymbol || value instanceof ObjectId) return value.toString();
  if (value instanceof Timestamp) return normal(BSON.EJSON.serialize(value, { relaxed: false }));
  if ([Int32, Long, Double, Decimal128].some((kind) => value instanceof kind)) {
    const text = value.toString();
    return isInJson && /NaN|Infinity/.test(text) ? text : numberOf(text);
  }
  if (value instanceof Binary)
    return value.sub_type === 4 && value.length() === 16 ? value.toUUID().toString() : value.toString('base64');
  if (Array.isArray(value)) return value.map((item) => expectedOf(item, true));
  if ('_bsontype' in (value as object)) return normal(BSON.EJSON.serialize(value, { relaxed: false }));
  return new Map(Object.entries(value).map(([key, item]) => [key, expectedOf(item, true)]));
}

function normal(value: unknown): unknown {
  if (typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal) return numberOf(`${value}`);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value)
    ? value.map(normal)
    : new Map(Object.entries(value).map(([key, item]) => [key, normal(item)]));
}

/** The documents, if the driver writes them back as the same bytes. */
function oracleDocuments(array: Buffer): Record<string, unknown>[] | undefined {
  try {
    const parsed = BSON.deserialize(array, EXACT);
    const items = Object.values(parsed);
    const isSame = BSON.calculateObjectSize(parsed) === array.length && array.equals(BSON.serialize(parsed));
    return isSame && items.every((item) => item?.constructor === Object) ? items : undefined;
  } catch {
    return undefined;
  }
}

const reading = fuzzTarget(
  fc.tuple(
    documents.map((all) => BSON.serialize({ ...all })),
    fc.option(mutations(), { freq: 2 }),
    fc.boolean(),
  ),
  async ([valid, edits, expands]) => {
    const array = mutate(valid, edits?.slice(0, 2).map((edit) => ({ ...edit, cut: edit.put.length })) ?? []);
    const expected = oracleDocuments(array);
    if (!expected) return 'not BSON';
    const table = await orRefusal(() => {
      const survey = new DocumentSurvey(NO_HINTS, expands);
      survey.observe(array);
      const findings = survey.conclude(false);
      const [batch] = new Decoder(findings, { expands, isOfWholeDocuments: true, hidesIds: false }).decode(array);
      return findings.map(({ field }, index) => ({ field, values: batch.columns[index].values() }));
    });
    if (table instanceof DecantError) return table.code;
    if (expands) return 'expanded';
    for (const { field, values } of table)
      assert.deepEqual(
        values.map(normal),
        expected.map((document) => expectedOf(document[field.name], field.type === 'json')),
      );
    return 'agrees';
  },
);

function written(put: (writer: ByteWriter) => number): unknown {
  const writer = new ByteWriter(0);
  const type = put(writer);
  return type === MISFIT
    ? MISFIT
    : BSON.deserialize(documentOf([['value', { type, bytes: writer.written() }]]), EXACT).value;
}

const numbers = fuzzTarget(
  fc.tuple(
    fc.constantFrom('integer' as const, 'long' as const, 'double' as const, 'decimal' as const),
    fc.oneof(numerals, longs.map(String)),
  ),
  ([form, text]) => {
    const value = written((writer) => PUTS[form](writer, Buffer.from(text), 0, text.length));
    if (value === MISFIT) return 'misfit';
    assert.deepEqual(expectedOf(value, false), numberOf(text));
    return form;
  },
);

const json = fuzzTarget(fc.tuple(fc.json({ maxDepth: 3, stringUnit: 'binary' }), numerals), ([text, numeral]) => {
  const original = parseJson(`[${text},${numeral}]`);
  const value = written((writer) => putJson(writer, original));
  if (value === MISFIT) return 'misfit';
  assert.deepEqual(expectedOf(value, true), normal(original));
  return 'agrees';
});

export default anyOf({ reading, numbers, json });
