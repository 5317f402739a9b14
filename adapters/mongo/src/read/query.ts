import {
  Decimal,
  isPlainObject,
  type JsonObject,
  type JsonValue,
  messageOf,
  parseJson,
  RunError,
  scanTimeText,
  stringifyJson,
  TIME,
} from '@decant/core';
import { BSON, Decimal128, type Document, Long } from 'mongodb';

/** The keys with which Extended JSON spells a value. Any other key that starts with `$` is an operator. */
const WRAPPER =
  /^\$(oid|date|number(Int|Long|Double|Decimal)|binary|uuid|timestamp|regularExpression|m(in|ax)Key|symbol|code)$/;
/** Stages that give documents as they are stored. */
const PASSING_STAGES = ['$match', '$sort', '$limit', '$skip', '$sample'];

function invalid(reason: string, hint?: string): RunError {
  return new RunError('INVALID_OPTION', reason, { hint });
}

/** The driver would read a time with no zone in the process's, and make 1970 of a date that it can't read. */
function dateFrom(text: string): Date {
  const shape = scanTimeText(text);
  const kind = shape & TIME.kindMask;
  if (shape < 0 || kind === TIME.time) throw new Error(`${text} is not an ISO date`);
  return new Date(kind === TIME.datetime ? `${text}Z` : text);
}

function isWrapper(value: JsonObject): boolean {
  const keys = Object.keys(value);
  return keys.length === 1 && WRAPPER.test(keys[0]);
}

/** The driver's own parser would round long numbers, and drop the operators beside a `$regex`. */
function revive(value: JsonValue): unknown {
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return Long.fromBigInt(value);
  if (typeof value === 'bigint' || value instanceof Decimal) return Decimal128.fromString(value.toString());
  if (Array.isArray(value)) return value.map(revive);
  if (!isPlainObject(value)) return value;
  if (!isWrapper(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revive(item)]));
  return typeof value.$date === 'string'
    ? dateFrom(value.$date)
    : BSON.EJSON.parse(stringifyJson(value), { relaxed: false });
}

function parse(query: string): unknown {
  try {
    return revive(parseJson(query));
  } catch (error) {
    throw invalid(
      `The query is not valid Extended JSON: ${messageOf(error)}.`,
      'Give a filter, such as {"paid": true}, or a pipeline in [ ].',
    );
  }
}

/** The pipeline for a filter or a pipeline in Extended JSON. */
export function stagesOf(query: string): Document[] {
  const parsed = parse(query);
  const stages: unknown[] = Array.isArray(parsed) ? parsed : [{ $match: parsed }];
  if (!stages.every(isPlainObject) || !(Array.isArray(parsed) || isPlainObject(parsed))) {
    throw invalid('The query must be a filter in { }, or a pipeline of stages in [ ].');
  }
  // The server allows these nowhere but at the top level.
  for (const name of stages.flatMap(Object.keys)) {
    if (name === '$out' || name === '$merge') throw invalid(`A query only reads, so it can't have ${name}.`);
    if (name === '$changeStream') throw invalid('A change stream has no end, so it is not a table.');
  }
  return stages;
}

export function passesDocuments(stages: readonly Document[]): boolean {
  return stages.flatMap(Object.keys).every((name) => PASSING_STAGES.includes(name));
}
