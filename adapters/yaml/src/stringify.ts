// Block YAML that versions 1.1 and 1.2 read alike. A JSON string is a YAML one, so all that is in doubt is written as that.
import { type Batch, Decimal, isPlainObject, numberText, textOf, type Value } from '@decant/core';

const SAFE_TEXT = /^\p{L}[\p{L}\p{N} _.,@/()'+-]*$/u;
const OTHER_MEANING = /^(y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
/** YAML 1.1 takes some of these for line breaks, and neither version allows the rest unescaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** A longer key must be announced with `?`. */
const LONGEST_SIMPLE_KEY = 1000;
const INDENT = '  ';

function stringOf(text: string): string {
  if (SAFE_TEXT.test(text) && !text.endsWith(' ') && !OTHER_MEANING.test(text)) return text;
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(UNPRINTABLE, escaped);
}

/** YAML 1.1, which Python reads, takes 1e-7 for text: its floats need a point, and a sign in the exponent. */
function numeralOf(text: string): string {
  if (!/[eEN]|Inf/.test(text)) return text;
  return text
    .replace(/^(-?\d+)(\.\d+)?[eE]([-+]?)/, (_, whole, fraction = '.0', sign) => `${whole}${fraction}e${sign || '+'}`)
    .replace('Infinity', '.inf')
    .replace('NaN', '.nan');
}

/** Up to and with its colon. */
function keyOf(name: string, margin: string): string {
  const key = stringOf(name);
  return key.length > LONGEST_SIMPLE_KEY ? `? ${key}\n${margin}:` : `${key}:`;
}

/** What follows a key or a dash that stands at the margin. `isItem` lets a collection start on the same line. */
function valueAfter(value: Value, margin: string, isItem = false): string {
  if (typeof value === 'string') return ` ${stringOf(value)}\n`;
  if (typeof value === 'number') return ` ${numeralOf(numberText(value))}\n`;
  if (value instanceof Decimal) return ` ${numeralOf(value.digits)}\n`;
  if (value instanceof Uint8Array) return ` !!binary "${textOf(value)}"\n`;
  if (!Array.isArray(value) && !isPlainObject(value)) return ` ${value}\n`;
  const inner = margin + INDENT;
  const lines = Array.isArray(value)
    ? value.map((item) => `-${valueAfter(item, inner, true)}`)
    : Object.entries(value).map(([name, item]) => keyOf(name, inner) + valueAfter(item, inner));
  if (lines.length === 0) return Array.isArray(value) ? ' []\n' : ' {}\n';
  return (isItem ? ' ' : `\n${inner}`) + lines.join(inner);
}

/** Each row as a mapping, whose lines after the first start at the margin. */
export function mappingsOf({ names, columns, length }: Batch, margin = ''): string[] {
  const keys = names.map((name, index) => (index > 0 ? margin : '') + keyOf(name, margin));
  const values = columns.map((column) => column.values());
  return Array.from({ length }, (_, row) => {
    let mapping = '';
    for (let index = 0; index < keys.length; index++) mapping += keys[index] + valueAfter(values[index][row], margin);
    return mapping || '{}\n';
  });
}

export function itemsOf(batch: Batch): string {
  return mappingsOf(batch, INDENT)
    .map((mapping) => `- ${mapping}`)
    .join('');
}
