import { type DateOrder, type Field, type FieldType, isNumeric, isTemporal, type Spelling } from '../field.ts';
import { memoize } from '../memoize.ts';
import { isNotFinite, readNumber } from '../spelling/numbers.ts';
import { patternReader } from '../spelling/patterns.ts';
import { readTime } from '../spelling/times.ts';
import { fitsDouble, withoutExponent } from '../values/decimal.ts';
import { parseJson, stringifyJson } from '../values/json.ts';

/** Why text is not a value of a field. `problem` follows the quoted text in a sentence. */
export interface Misfit {
  readonly problem: string;
  readonly hint?: string;
}

/** Gives the plain form of a piece of text. */
export type TextReader = (text: string) => string | Misfit;

const TRUE_WORDS = ['true', 't', 'yes', 'y', '1'];
const FALSE_WORDS = ['false', 'f', 'no', 'n', '0'];
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

function notA(type: FieldType): Misfit {
  return {
    problem: `is not ${{ integer: 'an integer', json: 'JSON', binary: 'base64' }[type as string] ?? `a ${type}`}`,
  };
}

/** Narrows a plain number to a type, if that loses nothing. */
function asNumberType(plain: string, type: FieldType): string | Misfit {
  if (type === 'decimal') return plain;
  if (type === 'float') {
    return isNotFinite(plain) || fitsDouble(plain) ? plain : { problem: 'has more digits than a float holds' };
  }
  const whole = /^(-?\d+)(?:\.0+)?$/.exec(withoutExponent(plain));
  return whole ? whole[1] : notA(type);
}

function numberReader({ name, type, unit }: Field, { decimalMark, groupMark, affixes }: Spelling): TextReader {
  const ambiguous: Misfit = {
    problem: 'could have a decimal mark or a thousands mark',
    hint: `Say which with --type ${name}=${type}:point or :comma.`,
  };
  return (text) => {
    let number = readNumber(groupMark && !".,' ".includes(groupMark) ? text.replaceAll(groupMark, '') : text);
    if (affixes) number ??= readNumber(text.replace(/^[^\d.,(+-]+/, '').replace(/(?<=[\d)])[^\d)]+$/, ''));
    if (!number) return notA(type);
    // Where the field has no unit, amounts in two currencies must still not be mixed.
    unit ||= number.currency;
    if (number.currency && number.currency !== unit) return { problem: `is not an amount in ${unit}` };
    if (!decimalMark && number['.'] && number[','] && number['.'] !== number[',']) return ambiguous;
    const plain = decimalMark ? number[decimalMark] : (number['.'] ?? number[',']);
    return plain ? asNumberType(plain, type) : { problem: `does not have ${decimalMark} as its decimal mark` };
  };
}

/** Turns ISO text of one temporal type into another, if that loses nothing. */
function asTimeType(iso: string, { name, type }: Field): string | Misfit {
  if (type === 'time' || iso[2] === ':') return type === 'time' && iso[2] === ':' ? iso : notA(type);
  const [, local, zone] = /^(.{10}[T\d:.]*)(.*)$/.exec(iso.length === 10 ? `${iso}T00:00:00` : iso) ?? [];
  if (type === 'timestamp') {
    return zone ? iso : { problem: 'has no time zone', hint: `To take it as UTC, use --type ${name}=timestamp:utc.` };
  }
  if (!/^(Z|.00:00)?$/.test(zone)) return { problem: `has a time zone, which a ${type} can't hold` };
  if (type === 'datetime') return local;
  return /T00:00:00(\.0+)?$/.test(local)
    ? local.slice(0, 10)
    : { problem: "has a time of day, which a date can't hold" };
}

function timeReader(field: Field, { order, pattern, utc }: Spelling): TextReader {
  const { name, type } = field;
  const byPattern = pattern === undefined ? undefined : patternReader(pattern);
  // A pattern that the user gave is a demand. One that was inferred, or that a store remembers, only settles the order.
  const isStrict = byPattern !== undefined && !field.inferred && field.nativeType === undefined;
  const ambiguous: Misfit = {
    problem: 'could have the day or the month first',
    hint: `Say which with --type ${name}=${type}:dmy or :mdy.`,
  };
  const patternOrder = /%-?([dm])\W%-?[dm]\W%[Yy]/.exec(pattern ?? '')?.[1];
  const settledOrder: DateOrder | undefined =
    order ?? (patternOrder ? (patternOrder === 'd' ? 'dmy' : 'mdy') : undefined);
  const toIso = (text: string): string | Misfit => {
    const matched = byPattern?.(text);
    if (matched) return matched;
    const time = isStrict ? undefined : readTime(text);
    if (!time) return pattern ? { problem: `is not a ${type} in the form ${pattern}` } : notA(type);
    if (settledOrder) return time[settledOrder] ?? { problem: `is not a ${type} in the order ${settledOrder}` };
    return time.dmy && time.mdy && time.dmy !== time.mdy ? ambiguous : (time.dmy ?? time.mdy ?? notA(type));
  };
  return memoize((text) => {
    const iso = toIso(text);
    if (typeof iso !== 'string') return iso;
    const local = utc ? asTimeType(iso, { name, type: 'datetime' }) : undefined;
    return asTimeType(typeof local === 'string' ? `${local}Z` : iso, field);
  });
}

function booleanReader({ trueValues, falseValues }: Spelling): TextReader {
  const isAmong = (text: string, listed: readonly string[] | undefined, usual: string[]): boolean =>
    listed ? listed.includes(text) : usual.includes(text.toLowerCase());
  return (text) => {
    if (isAmong(text, trueValues, TRUE_WORDS)) return 'true';
    return isAmong(text, falseValues, FALSE_WORDS) ? 'false' : notA('boolean');
  };
}

function readJson(text: string): string | Misfit {
  try {
    return stringifyJson(parseJson(text));
  } catch {
    return notA('json');
  }
}

/** Reads trimmed text as a field's type, by the given spelling. */
export function textReaderFor(field: Field, spelling: Spelling): TextReader {
  const { type } = field;
  if (isNumeric(type)) return numberReader(field, spelling);
  if (isTemporal(type)) return timeReader(field, spelling);
  if (type === 'boolean') return booleanReader(spelling);
  if (type === 'binary') return (text) => (text.length % 4 === 0 && BASE64.test(text) ? text : notA(type));
  return type === 'json' && !field.scalars ? readJson : (text) => (type === 'json' ? JSON.stringify(text) : text);
}
