import { LIMITS, nestedTooDeep } from '../limits.ts';
import { Decimal, decimalFrom, integerFrom } from './decimal.ts';
import type { JsonValue } from './value.ts';

/** Written out and on its own, it lets V8 skip ahead, which is ten times as fast as with a count. */
const MANY_DIGITS = new RegExp(String.raw`[\d.]`.repeat(16));
const OUT_OF_RANGE = /[eE][+-]?\d\d\d|NaN|Infinity/;
const NUMBER_OR_QUOTE = /"|-?(?:\d[\d.eE+-]*|Infinity)|NaN/g;
const JSON_NUMBER = /^(?:-?(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|Infinity)|NaN)$/;

export function numberFrom(token: string): number | bigint | Decimal {
  return /^-?\d+$/.test(token) ? integerFrom(token) : decimalFrom(token);
}

function endOfString(text: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** `JSON.parse` that keeps every digit, and takes the NaN and Infinity that Python writes. */
export function parseJson(text: string): JsonValue {
  if (!MANY_DIGITS.test(text) && !OUT_OF_RANGE.test(text)) return JSON.parse(text);
  // Revivers don't see source text on Node 20, so each number is swapped for its index in a list.
  const numbers: JsonValue[] = [];
  let indexed = '';
  let copied = 0;
  NUMBER_OR_QUOTE.lastIndex = 0;
  for (let match = NUMBER_OR_QUOTE.exec(text); match; match = NUMBER_OR_QUOTE.exec(text)) {
    if (match[0] === '"') NUMBER_OR_QUOTE.lastIndex = endOfString(text, match.index + 1);
    else if (JSON_NUMBER.test(match[0])) {
      indexed += `${text.slice(copied, match.index)} ${numbers.push(numberFrom(match[0])) - 1} `;
      copied = NUMBER_OR_QUOTE.lastIndex;
    }
  }
  return JSON.parse(indexed + text.slice(copied), (_, value) => (typeof value === 'number' ? numbers[value] : value));
}

/** The shortest text that reads back as the same double, negative zero included. */
export function numberText(number: number): string {
  return Object.is(number, -0) ? '-0.0' : String(number);
}

export function base64Of(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
}

/** `JSON.stringify` that writes big numbers with all their digits, bytes as base64, and NaN and Infinity as strings. */
export function stringifyJson(root: unknown, indent = ''): string {
  return jsonOf(root, indent, '"');
}

/** Text that only `parseJson` need read back, in which NaN and Infinity stay numbers. */
export function spoolJson(root: unknown): string {
  return jsonOf(root, '', '');
}

function jsonOf(root: unknown, indent: string, aroundNaN: string): string {
  const write = (value: unknown, depth: number): string => {
    if (typeof value === 'number') return Number.isFinite(value) ? numberText(value) : aroundNaN + value + aroundNaN;
    if (typeof value === 'bigint' || value instanceof Decimal) return value.toString();
    if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
    if (value instanceof Uint8Array) return `"${base64Of(value)}"`;
    // Twice the limit, so that a value at the limit can still be part of a report.
    if (depth > 2 * LIMITS.depth) throw nestedTooDeep();
    const items = Array.isArray(value)
      ? value.map((item) => write(item, depth + 1))
      : Object.entries(value)
          .filter(([, item]) => item !== undefined)
          .map(([key, item]) => `${JSON.stringify(key)}:${indent && ' '}${write(item, depth + 1)}`);
    const margin = indent && items.length > 0 ? `\n${indent.repeat(depth)}` : '';
    const inner = margin && margin + indent;
    const body = inner + items.join(`,${inner}`) + margin;
    return Array.isArray(value) ? `[${body}]` : `{${body}}`;
  };
  return write(root, 0);
}
