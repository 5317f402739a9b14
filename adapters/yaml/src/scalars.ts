// A YAML scalar as JSON text. The library's own values would round long numbers.
import { LIMITS, numberTooLong } from '@decant/core';
import { CORE_SCHEMA, NOT_RESOLVED, type ScalarTagDefinition, type Schema } from 'js-yaml';

export const STANDARD_TAGS = 'tag:yaml.org,2002:';
const INT = `${STANDARD_TAGS}int`;
const FLOAT = `${STANDARD_TAGS}float`;
const BOOL = `${STANDARD_TAGS}bool`;
const NULL = `${STANDARD_TAGS}null`;

/** 00420 is a number to YAML, but not to the person who wrote it. */
const CODE = /^(0\d+|\+\d{7,})$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const DECIMAL = /^([-+]?)(?=\.?\d)0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$/;

/** Hexadecimal, octal, binary, or YAML 1.1's base 60. */
function radixInteger(numeral: string): string {
  const digits = numeral.replace(/^[-+]/, '');
  const size = digits.includes(':')
    ? digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n)
    : BigInt(digits.replace(/^0(?=\d)/, '0o'));
  return String(numeral[0] === '-' ? -size : size);
}

function numberOf(source: string, tag: ScalarTagDefinition, schema: Schema): string {
  if (source.length > LIMITS.digits) throw numberTooLong({});
  if (JSON_NUMBER.test(source)) return source;
  const numeral = source.replaceAll('_', '');
  const isInteger = tag.tagName === INT;
  const isOctal = isInteger && schema !== CORE_SCHEMA && /^[-+]?0\d/.test(numeral);
  const [, sign, whole, fraction, exponent = ''] = (!isOctal && DECIMAL.exec(numeral)) || [];
  if (whole !== undefined)
    return `${sign.replace('+', '')}${whole || '0'}${isInteger ? '' : `.${fraction || '0'}`}${exponent}`;
  if (isInteger && !/^[-+]?0[xob]$/.test(numeral)) return radixInteger(numeral);
  const value = tag.resolve(source, true, tag.tagName);
  return typeof value === 'number' ? String(value) : JSON.stringify(source);
}

function jsonOf(source: string, tag: ScalarTagDefinition, schema: Schema): string {
  const { tagName } = tag;
  if (tagName === INT || tagName === FLOAT) return numberOf(source, tag, schema);
  return JSON.stringify(tagName === BOOL || tagName === NULL ? tag.resolve(source, true, tagName) : source);
}

/** A scalar with no quotes and no tag. With `isText`, it is either null or what it says. */
export function plainScalar(source: string, schema: Schema, isText: boolean): string {
  const tag = schema.checkImplicitScalarTag(source);
  const staysText = (isText && tag.tagName !== NULL) || CODE.test(source);
  return staysText ? JSON.stringify(source) : jsonOf(source, tag, schema);
}

/** Nothing, if the tag is unknown or the text is no value of it. Bytes stay base64, and times stay text. */
export function taggedScalar(source: string, tagName: string, schema: Schema): string | undefined {
  if (tagName === `${STANDARD_TAGS}binary`) return JSON.stringify(source.replace(/\s/g, ''));
  if (tagName === '!' || tagName === `${STANDARD_TAGS}timestamp`) return JSON.stringify(source);
  const tag = schema.lookupScalarTag(tagName);
  return !tag || tag.resolve(source, true, tagName) === NOT_RESOLVED ? undefined : jsonOf(source, tag, schema);
}
