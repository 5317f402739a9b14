import type { DecimalMark } from '../field.ts';
import { LIMITS } from '../limits.ts';

/** What a piece of text could mean as a number. At least one of the two readings is set. */
export interface SpeltNumber {
  /** Its plain form if the decimal mark is a point. */
  readonly '.'?: string;
  /** Its plain form if the decimal mark is a comma. */
  readonly ','?: string;
  readonly currency?: string;
  /** The digits and marks alone. */
  readonly body: string;
  /** A trait that codes and phone numbers share with numbers. */
  readonly doubt?: Doubt;
}

/** `zeros` is never a number unless pinned. The others are numbers only beside a value that is beyond doubt. */
export type Doubt = 'zeros' | 'plus' | 'exponent' | 'code';

const CURRENCY = String.raw`(?:[A-Z]{1,2}\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|kr\.?|zł|Kč)`;
const BODY = String.raw`[.,]?\d(?:[\d.,'’ \u00a0\u202f\u2009]*\d)?\.?`;
const NUMBER = new RegExp(
  String.raw`^([(+\-−]?)(?:(${CURRENCY})\s*([(+\-−]?))?(${BODY})([eE][+-]?\d{1,3})?([)-]?)(?:\s*(${CURRENCY})(\)?))?$`,
  'u',
);
/** Common enough to deserve a short cut. Three digits after the comma could be a group, and take the long way. */
const SIMPLE_COMMA = /^-?(?:0|[1-9]\d{0,14}),(?:\d\d?|\d{4,15})$/;
const FULL_WIDTH = /^[－＋￥＄]?[０-９][０-９．，.,]*$/;
const NOT_FINITE = /^(?:nan|([+-]?)inf(?:inity)?)$/i;
/** Grouped like a number, but also like a phone number or an IP address. */
const GROUPED_CODE = /^(?:\d{3}([ .])\d{3}(?:\1\d{3}){1,2}|\d\d?(?:\.[012]\d\d){3})$/;

function readerFor(mark: string, otherMark: string): RegExp {
  const group = String.raw`[${otherMark}'’ \u00a0\u202f\u2009]`;
  const thousands = String.raw`[1-9]\d{0,2}(${group})\d{3}(?:\2\d{3})*`;
  const lakhs = mark === '.' ? String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}` : '';
  return new RegExp(String.raw`^(\d*|${thousands}${lakhs})(?:[${mark}](\d*))?$`);
}

const READERS = { '.': readerFor('.', ','), ',': readerFor(',', '.') };

function plainDigits(body: string, mark: DecimalMark): string | undefined {
  const match = READERS[mark].exec(body);
  if (!match) return undefined;
  const whole = match[1].replace(/\D/g, '').replace(/^0+/, '') || '0';
  return match[3] ? `${whole}.${match[3]}` : whole;
}

/** The mark between groups of digits, given the decimal mark. */
export function groupMarkOf(number: SpeltNumber, mark: DecimalMark): string | undefined {
  return /\D/.exec(number.body.split(mark)[0])?.[0];
}

function doubtOf(body: string, signs: string, exponent: string, currency: string | undefined): Doubt | undefined {
  if (/^0\d/.test(body) || (body === '0' && /^[eE]\d*[1-9]/.test(exponent))) return 'zeros';
  if (currency) return undefined;
  if (signs === '+') return 'plus';
  const isWhole = /^\d+$/.test(body);
  // 12E3 may be a part number, (1) a footnote, 12- a range, and 3. a place in a list.
  if (isWhole && /^[eE]\d/.test(exponent)) return 'exponent';
  const isCode = isWhole && (signs === '()' || signs === '-trailing');
  return isCode || body.endsWith('.') || GROUPED_CODE.test(body) ? 'code' : undefined;
}

const NEGATIVE_BY_SIGNS = new Map([
  ['', false],
  ['+', false],
  ['-', true],
  ['−', true],
  ['()', true],
  ['-trailing', true],
]);

/** Reads trimmed text as a number: with either decimal mark, digit grouping, a currency sign or accounting negatives. */
export function readNumber(text: string): SpeltNumber | undefined {
  if (SIMPLE_COMMA.test(text)) return { ',': text.replace(',', '.'), body: text[0] === '-' ? text.slice(1) : text };
  const match = text.length <= LIMITS.digits && NUMBER.exec(text);
  if (!match) return FULL_WIDTH.test(text) ? readNumber(text.normalize('NFKC')) : readNotFinite(text);
  const [, outerSign, before, innerSign = '', body, exponent = '', closing, after, lastClosing = ''] = match;
  const signs = outerSign + innerSign + (closing === '-' ? '-trailing' : closing) + lastClosing;
  const negative = NEGATIVE_BY_SIGNS.get(signs);
  if (negative === undefined || (before && after)) return undefined;
  const [withPoint, withComma] = [plainDigits(body, '.'), plainDigits(body, ',')].map(
    (digits) => digits && `${negative ? '-' : ''}${digits}${exponent}`,
  );
  if (!withPoint && !withComma) return undefined;
  const currency = before ?? after;
  return { '.': withPoint, ',': withComma, currency, body, doubt: doubtOf(body, signs, exponent, currency) };
}

function readNotFinite(text: string): SpeltNumber | undefined {
  const match = NOT_FINITE.exec(text);
  if (!match) return undefined;
  const plain = match[1] === undefined ? 'NaN' : `${match[1] === '-' ? '-' : ''}Infinity`;
  // Nan is also a name, and INF an abbreviation.
  return { '.': plain, ',': plain, body: '', doubt: 'code' };
}

/** Text such as `00420`, `+49` and `0E8`, which reads as a number but is likelier a code. */
export function looksLikeCode(text: string): boolean {
  const number = readNumber(text);
  return number?.doubt !== undefined && number.body !== '';
}

export function isNotFinite(plain: string): boolean {
  return plain === 'NaN' || plain === 'Infinity' || plain === '-Infinity';
}
