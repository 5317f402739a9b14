// YAML as JSON values. The library's own toJS rounds long decimals, and its guard against aliases refuses ordinary files.
import {
  type ByteSource,
  DataError,
  isPlainObject,
  type JsonObject,
  type JsonValue,
  LIMITS,
  nestedTooDeep,
  numberFrom,
  numberTooLong,
  quote,
  type ReadRequest,
  textOf,
} from '@decant/core';
import { openText, readAllBytes } from '@decant/io';
import {
  type Alias,
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  parseAllDocuments,
  type Scalar,
} from 'yaml';

/** A file is parsed whole, into about a hundred times its size. */
export const MOST_BYTES = 8 * 2 ** 20;
/** What aliases may expand a file to, in characters. */
const MOST_EXPANDED = 16 * MOST_BYTES;
const CHARACTERS_PER_NODE = 16;
const CODE = /^(0\d+|\+\d{7,})$/;
const DECIMAL = /^([-+]?)(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$/;

/** 00420 is a number to YAML, but not to the person who wrote it. */
function numberOf({ source = '', value, tag }: Scalar, line: () => number): JsonValue {
  if (source.length > LIMITS.digits) throw numberTooLong({ line: line() });
  if (CODE.test(source) && !tag) return source;
  const [, sign, whole, fraction, exponent = ''] = DECIMAL.exec(source.replaceAll('_', '')) ?? [];
  if (typeof value === 'bigint') return numberFrom(String(value));
  if (whole === undefined) return Number(value);
  return numberFrom(`${sign === '-' ? '-' : ''}${whole || '0'}.${fraction || '0'}${exponent}`);
}

class Converter {
  readonly #lines: LineCounter;
  readonly #textKeys: ReadonlySet<string>;
  readonly #anchors = new Map<string, { value: JsonValue; size: number }>();
  #size = 0;

  constructor(lines: LineCounter, textKeys: ReadonlySet<string>) {
    this.#lines = lines;
    this.#textKeys = textKeys;
  }

  valueOf(node: unknown, depth = 0): JsonValue {
    if (isAlias(node)) return this.#aliased(node);
    if (isPair(node)) return this.#object([node], depth);
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return null;
    if (depth > LIMITS.depth) throw nestedTooDeep({ line: this.#lineOf(node) });
    if (node.anchor) this.#anchors.delete(node.anchor);
    const before = this.#size;
    this.#size += CHARACTERS_PER_NODE;
    let value: JsonValue;
    if (isScalar(node)) value = this.#scalar(node);
    else if (isMap(node)) value = this.#object(node.items, depth);
    else value = node.items.map((item) => this.valueOf(item, depth + 1));
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#size - before });
    return value;
  }

  #aliased(alias: Alias): JsonValue {
    const anchor = this.#anchors.get(alias.source);
    if (!anchor) throw this.#fault(alias, `The alias *${alias.source} has no anchor before it, or is inside its own.`);
    this.#size += anchor.size;
    if (this.#size <= MOST_EXPANDED) return anchor.value;
    const reason = `Aliases expand it past the limit of ${MOST_EXPANDED / 2 ** 20} MiB.`;
    throw new DataError('LIMIT_EXCEEDED', reason, { line: this.#lineOf(alias) });
  }

  #scalar(scalar: Scalar): JsonValue {
    const { value, source = '' } = scalar;
    this.#size += source.length;
    if (typeof value === 'number' || typeof value === 'bigint') return numberOf(scalar, () => this.#lineOf(scalar));
    if (value instanceof Uint8Array) return textOf(value);
    return value === null || typeof value === 'string' || typeof value === 'boolean' ? value : source;
  }

  #object(pairs: readonly Pair[], depth: number): JsonObject {
    const entries = new Map<string, JsonValue>();
    const own = new Set<string>();
    for (const { key, value } of pairs) {
      const converted = this.valueOf(key, depth + 1);
      const name = isScalar(key) ? (key.source ?? '') : textOf(converted ?? '');
      if (this.#textKeys.has(name) && isScalar(value) && /^(number|bigint|boolean)$/.test(typeof value.value))
        value.value = value.source;
      const item = this.valueOf(value, depth + 1);
      if (name === '<<' && isScalar(key) && key.type === 'PLAIN') {
        for (const merged of [item].flat()) {
          if (!isPlainObject(merged)) throw this.#fault(key, 'Only mappings can be merged with <<.');
          for (const [other, inherited] of Object.entries(merged))
            if (!entries.has(other)) entries.set(other, inherited);
        }
      } else if (own.has(name)) throw this.#fault(key as Node, `The key ${quote(name)} comes twice.`);
      else {
        own.add(name);
        entries.set(name, item);
      }
    }
    return Object.fromEntries(entries);
  }

  #lineOf(node: Node): number {
    return this.#lines.linePos(node.range?.[0] ?? 0).line;
  }

  #fault(node: Node, reason: string): DataError {
    return new DataError('BAD_SYNTAX', reason, { line: this.#lineOf(node) });
  }
}

export async function readText(input: ByteSource, encoding?: string): Promise<{ text: string; encoding: string }> {
  await readAllBytes(input, MOST_BYTES, 'a YAML file');
  const source = await openText(input, encoding);
  return { text: (await readAllBytes(source, 3 * MOST_BYTES, 'a YAML file')).toString(), encoding: source.encoding };
}

/** The fields that are pinned to text. To YAML, `1.10` and `0x1F` in them would be numbers, and lose their spelling. */
export function textKeysOf({ types = {}, schema = [] }: ReadRequest): Set<string> {
  const pins = { ...Object.fromEntries(schema.map(({ name, type }) => [name, type])), ...types };
  return new Set(Object.keys(pins).filter((name) => pins[name] === 'string'));
}

/** The documents in a text, without those that are empty. */
export function parseYaml(text: string, textKeys: ReadonlySet<string> = new Set()): JsonValue[] {
  const lineCounter = new LineCounter();
  const converter = new Converter(lineCounter, textKeys);
  // A lone CR is a line break in YAML, but not to the library. Its check for repeated keys is quadratic.
  const documents = parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter,
    intAsBigInt: true,
    uniqueKeys: false,
    prettyErrors: false,
  });
  return documents.flatMap(({ errors, warnings, contents }) => {
    // A value would lose whatever its unknown tag means.
    const fault = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (fault) {
      throw new DataError('BAD_SYNTAX', `The YAML can't be read: ${fault.message}.`, {
        line: lineCounter.linePos(fault.pos[0]).line,
      });
    }
    const value = converter.valueOf(contents);
    return value === null ? [] : [value];
  });
}
