// YAML as JSON text, which keeps every digit and the order of keys.
import { DataError, LIMITS, nestedTooDeep, quote, type ReadRequest } from '@decant/core';
import {
  type AliasEvent,
  CORE_SCHEMA,
  type DocumentEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
  YAML11_SCHEMA,
  YAMLException,
} from 'js-yaml';
import { LINE_END, type Piece } from './pieces.ts';
import { plainScalar, STANDARD_TAGS, taggedScalar } from './scalars.ts';

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

interface Node {
  readonly json: string;
  /** What `<<` would take from a mapping, or from a list of them: JSON by key. */
  readonly mappings?: readonly ReadonlyMap<string, string>[];
}

/** What aliases may add to a piece, in characters. */
const MOST_EXPANDED = 128 * 2 ** 20;
/** Such a key is named by its JSON, whose escapes double with every key that it is inside. */
const LONGEST_NESTED_KEY = 4096;
const COLLECTION_TAG = /^(!|tag:yaml\.org,2002:(map|seq|set|omap|pairs))$/;
const ABSENT = -1;

/** The fields that are pinned to text. To YAML, `1.10` and `0x1F` in them would be numbers, and lose their spelling. */
export function textKeysOf({ types = {}, schema = [] }: ReadRequest): Set<string> {
  const pins = { ...Object.fromEntries(schema.map(({ name, type }) => [name, type])), ...types };
  return new Set(Object.keys(pins).filter((name) => pins[name] === 'string'));
}

/** Converts the pieces of one file, in order. An alias may name an anchor of an earlier one. */
export class YamlParser {
  readonly #textKeys: ReadonlySet<string>;
  readonly #anchors = new Map<string, Node>();
  #text = '';
  #events: Event[] = [];
  #next = 0;
  /** Of the last node that was met, in the text. */
  #offset = 0;
  #expanded = 0;
  #schema = CORE_SCHEMA;
  #handles = new Map<string, string>();

  constructor(textKeys: ReadonlySet<string> = new Set()) {
    this.#textKeys = textKeys;
  }

  /** The documents, without those that are empty. */
  parse({ text, line }: Piece): string[] {
    [this.#text, this.#next, this.#offset, this.#expanded] = [text, 0, 0, 0];
    try {
      this.#events = parseEvents(text, { maxDepth: LIMITS.depth + 2 });
      const documents: string[] = [];
      while (this.#next < this.#events.length) documents.push(this.#document());
      return documents.filter((json) => json !== 'null');
    } catch (error) {
      if (error instanceof YAMLException) {
        const place = { line: line + (error.mark?.line ?? 0) };
        if (error.reason.includes('maxDepth')) throw nestedTooDeep(place);
        const content = text.split(LINE_END, place.line - line + 1).at(-1) ?? '';
        throw new DataError('BAD_SYNTAX', `The YAML can't be read at ${quote(content)}: ${error.reason}.`, place);
      }
      if (!(error instanceof DataError)) throw error;
      throw new DataError(error.code, error.reason, {
        line: line + text.slice(0, this.#offset).split(LINE_END).length - 1,
      });
    } finally {
      this.#events = [];
    }
  }

  #document(): string {
    const { directives } = this.#events[this.#next++] as DocumentEvent;
    const isOlder = directives.some((each) => each.kind === 'yaml' && each.version === '1.1');
    this.#schema = isOlder ? YAML11_SCHEMA : CORE_SCHEMA;
    this.#handles = new Map([['!!', STANDARD_TAGS]]);
    for (const each of directives) if (each.kind === 'tag') this.#handles.set(each.handle, each.prefix);
    let json = 'null';
    while (!this.#takesEnd()) json = this.#node().json;
    return json;
  }

  #takesEnd(): boolean {
    if (this.#events[this.#next].type !== EVENT_ID.POP) return false;
    this.#next++;
    return true;
  }

  /** `key` is that of which it is the value. */
  #node(key?: string): Node {
    const event = this.#events[this.#next++] as NodeEvent | AliasEvent;
    const anchor = event.anchorStart === ABSENT ? undefined : this.#text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#aliased(event, anchor ?? '');
    this.#offset = Math.max(
      this.#offset,
      event.type === EVENT_ID.SCALAR ? event.valueStart : event.start,
      event.tagStart,
    );
    if (anchor !== undefined) this.#anchors.delete(anchor);
    const tag = this.#tagOf(event);
    let node: Node;
    if (event.type === EVENT_ID.SCALAR) node = { json: this.#scalar(event, tag, key) };
    else if (tag !== undefined && !COLLECTION_TAG.test(tag)) throw this.#misfit(event);
    else node = event.type === EVENT_ID.MAPPING ? this.#mapping() : this.#list(key === '<<' || anchor !== undefined);
    if (anchor !== undefined) this.#anchors.set(anchor, node);
    return node;
  }

  #aliased({ anchorStart }: AliasEvent, name: string): Node {
    this.#offset = anchorStart;
    const node = this.#anchors.get(name);
    if (!node) throw new DataError('BAD_SYNTAX', `The alias *${name} has no anchor before it, or is inside its own.`);
    this.#expanded += node.json.length;
    if (this.#expanded <= MOST_EXPANDED) return node;
    throw new DataError('LIMIT_EXCEEDED', `Aliases expand it past the limit of ${MOST_EXPANDED / 2 ** 20} MiB.`);
  }

  #tagOf({ tagStart, tagEnd }: NodeEvent): string | undefined {
    if (tagStart === ABSENT) return undefined;
    const tag = this.#text.slice(tagStart, tagEnd);
    if (tag === '!') return tag;
    return tag.startsWith('!<')
      ? tag.slice(2, -1)
      : tag.replace(/^!([\w-]*!)?/, (handle) => this.#handles.get(handle) ?? handle);
  }

  /** A value would lose whatever its tag means. */
  #misfit({ tagStart, tagEnd }: NodeEvent): DataError {
    return new DataError(
      'BAD_SYNTAX',
      `The tag ${quote(this.#text.slice(tagStart, tagEnd))} is unknown, or doesn't fit its value.`,
    );
  }

  #scalar(event: ScalarEvent, tag: string | undefined, key: string | undefined): string {
    const source = getScalarValue(this.#text, event);
    if (tag === undefined) {
      if (event.style !== SCALAR_STYLE.PLAIN) return JSON.stringify(source);
      return plainScalar(source, this.#schema, key !== undefined && this.#textKeys.has(key));
    }
    const json = taggedScalar(source, tag, this.#schema);
    if (json === undefined) throw this.#misfit(event);
    return json;
  }

  #list(mayBeMerged: boolean): Node {
    let mappings: ReadonlyMap<string, string>[] | undefined = mayBeMerged ? [] : undefined;
    let items = '';
    while (!this.#takesEnd()) {
      const item = this.#node();
      items += items ? `,${item.json}` : item.json;
      if (mappings && item.mappings && item.json[0] === '{') mappings.push(item.mappings[0]);
      else mappings = undefined;
    }
    return { json: `[${items}]`, mappings };
  }

  /** A scalar is a name as it is written, whatever it would be as a value. */
  #key(): string {
    const event = this.#events[this.#next];
    if (event.type !== EVENT_ID.SCALAR) {
      const { json } = this.#node();
      if (json.length > LONGEST_NESTED_KEY)
        throw new DataError(
          'LIMIT_EXCEEDED',
          `A key that is a collection or an alias is longer than the limit of ${LONGEST_NESTED_KEY} characters.`,
        );
      return json[0] === '"' ? JSON.parse(json) : json;
    }
    if (event.anchorStart !== ABSENT || event.tagStart !== ABSENT) this.#node();
    else this.#next++;
    this.#offset = Math.max(this.#offset, event.valueStart);
    return getScalarValue(this.#text, event);
  }

  #mapping(): Node {
    const entries = new Map<string, string>();
    let inherited: Set<string> | undefined;
    while (!this.#takesEnd()) {
      const event = this.#events[this.#next];
      const key = this.#key();
      if (key === '<<' && event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        const { mappings } = this.#node(key);
        if (!mappings) throw new DataError('BAD_SYNTAX', 'Only mappings can be merged with <<.');
        inherited ??= new Set();
        for (const [other, json] of mappings.flatMap((mapping) => [...mapping])) {
          if (entries.has(other)) continue;
          entries.set(other, json);
          inherited.add(other);
        }
      } else if (entries.has(key) && !inherited?.delete(key)) {
        throw new DataError('BAD_SYNTAX', `The key ${quote(key)} comes twice.`);
      } else entries.set(key, this.#node(key).json);
    }
    let members = '';
    for (const [key, json] of entries) members += `${members && ','}${JSON.stringify(key)}:${json}`;
    return { json: `{${members}}`, mappings: [entries] };
  }
}
