import { Decimal, numberText, textOf } from '@decant/core';
import { type ScalarTag, stringify } from 'yaml';

/** YAML 1.1, which Python reads, takes 1e-7 for text: its floats need a point, and a sign in the exponent. */
function numeralOf(value: unknown): string {
  const text = typeof value === 'number' ? numberText(value) : String(value);
  return text.replace(
    /^(-?\d+)(\.\d+)?[eE]([-+]?)/,
    (_, whole, fraction = '.0', sign) => `${whole}${fraction}e${sign || '+'}`,
  );
}

const exactNumber: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof Decimal || Number.isFinite(value),
  test: /(?!)/,
  resolve: (text) => text,
  stringify: ({ value }) => numeralOf(value),
};

/** YAML 1.1 takes some of these for line breaks, and neither version allows the rest unescaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

const unprintableText: ScalarTag = {
  tag: 'tag:yaml.org,2002:str',
  default: true,
  identify: (value) => typeof value === 'string' && value.search(UNPRINTABLE) >= 0,
  test: /(?!)/,
  resolve: (text) => text,
  stringify: ({ value }) =>
    JSON.stringify(value).replace(
      UNPRINTABLE,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
};

const bytes: ScalarTag = {
  tag: 'tag:yaml.org,2002:binary',
  identify: (value) => value instanceof Uint8Array,
  resolve: (text) => text,
  stringify: ({ value }) => `"${textOf(value as Uint8Array)}"`,
};

/** Text that either version of YAML would take for something else, such as `no` or `12:30`, is quoted. */
export function stringifyYaml(value: unknown): string {
  return stringify(value, {
    customTags: (tags) => [exactNumber, unprintableText, bytes, ...tags],
    compat: 'yaml-1.1',
    aliasDuplicateObjects: false,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
}
