// What decides whether a phase has changed. Hashing the pipeline's file would make mending the last phase rerun the
// first, and a function's text alone would miss a changed helper or constant, so the names in the text are followed.

import { createHash, type Hash } from 'node:crypto';
import { Decimal, isPlainObject, SourceStream, TargetStream } from '@decant/core';
import { literalPattern } from '../patterns.ts';
import type { Closures } from './closures.ts';

const NAME = /(?<![\p{ID_Continue}$]|(?<!\.\.)\.)[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
const MEMBERS = String.raw`(?:\.[\w$]+|\[[^\]]*\])*`;
const STATEMENT_START = String.raw`(?<=(?:[;})]|(?<!\$)\{)\s*)`;
const WRITE = String.raw`\s*(?:\+\+|--|(?:[-+*/%&|^]|\*\*|&&|\|\||\?\?)?=(?![=>]))|\.(?:add|set)\(`;

/** A pattern for a name, or a name and its member, that is no part of a longer one. */
function whole(path: string): string {
  return String.raw`(?<![\w$]|(?<!\.\.)\.)${literalPattern(path)}(?![\w$])`;
}

/** A counter or a list that the function fills, and never looks at, has no bearing on what it gives. */
function isOnlyWritten(text: string, path: string): boolean {
  const target = whole(path) + MEMBERS;
  const writes = new RegExp(String.raw`${STATEMENT_START}${target}(?:${WRITE})|${target}\.push\(`, 'g');
  return text.match(writes)?.length === text.match(new RegExp(whole(path), 'g'))?.length;
}

/** A compiled module reaches its imports as members of one object. */
function isModule(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return '__esModule' in value || Object.prototype.toString.call(value) === '[object Module]';
}

class Fingerprint {
  readonly hash: Hash = createHash('sha256');
  readonly #closures: Closures | undefined;
  readonly #seen = new Map<unknown, number>();

  constructor(closures: Closures | undefined) {
    this.#closures = closures;
  }

  add(value: unknown, isInInstance = false): void {
    if (typeof value !== 'function' && (typeof value !== 'object' || value === null)) {
      this.#put(typeof value, String(value));
      const variable = typeof value === 'string' && /^env:([^#]+)/.exec(value)?.[1];
      if (variable) this.#put('location', process.env[variable] ?? '');
    } else if (this.#seen.has(value)) {
      this.#put('again', String(this.#seen.get(value)));
    } else {
      this.#seen.set(value, this.#seen.size);
      if (typeof value === 'function') this.#addFunction(value);
      else this.#addObject(value, isInInstance);
    }
  }

  #put(kind: string, text: string): void {
    this.hash.update(`${kind} ${text.length} ${text}`);
  }

  #addFunction(fn: object): void {
    const text = Function.prototype.toString.call(fn);
    this.#put('function', text);
    if (text.includes('process.env')) for (const word of new Set(text.match(/\w+/g))) this.add(process.env[word]);
    if (!this.#closures) return;
    const { isOwn, scopes, hidden } = this.#closures.inspect(fn);
    this.add(hidden);
    if (isOwn) this.#addProperties(fn, false);
    for (const name of new Set(text.match(NAME))) {
      const scope = scopes.find((each) => Object.hasOwn(each, name));
      if (!scope) continue;
      const value = scope[name];
      if (isModule(value)) this.#addImports(text, name, value);
      else if (!isOnlyWritten(text, name)) this.add(value);
    }
  }

  #addImports(text: string, name: string, module: Record<string, unknown>): void {
    for (const [, member] of text.matchAll(new RegExp(String.raw`${whole(name)}(?:\.([\w$]+))?`, 'g'))) {
      if (member === undefined) this.add({ ...module });
      else if (!isOnlyWritten(text, `${name}.${member}`)) this.add(module[member]);
    }
  }

  #addObject(value: object, isInInstance: boolean): void {
    const tag = Object.prototype.toString.call(value);
    this.#put('object', tag);
    if (value instanceof SourceStream || value instanceof TargetStream)
      this.add([value.endpoint.location, value.settings]);
    else if (ArrayBuffer.isView(value))
      this.hash.update(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    else if (value instanceof Date) this.add(value.getTime());
    else if (value instanceof RegExp || value instanceof URL || value instanceof Decimal || tag.includes('Temporal'))
      this.add(String(value));
    else if (Array.isArray(value) || value instanceof Map || value instanceof Set)
      for (const item of value) this.add(item, isInInstance);
    else if (isPlainObject(value)) this.#addProperties(value, isInInstance);
    else if (tag.includes('Intl.') && 'resolvedOptions' in value) this.add((value as Intl.Collator).resolvedOptions());
    else this.#addInstance(value, isInInstance);
    this.#put('end', '');
  }

  #addInstance(value: object, isInInstance: boolean): void {
    const isOwn = value.constructor && this.#closures?.inspect(value.constructor).isOwn;
    // Beyond the data of a library's instance lie sockets and timers, which differ from run to run.
    if (isInInstance && !isOwn) return;
    this.add(value.constructor);
    this.#addProperties(value, true);
    if (isOwn) this.add(this.#closures?.inspect(value).hidden, true);
  }

  #addProperties(owner: object, isInInstance: boolean): void {
    for (const [key, { value, get, enumerable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (!enumerable) continue;
      this.#put('key', key);
      this.add(get ?? value, isInInstance);
    }
  }
}

/** A hash of a value. With `closures`, it covers the helpers and constants of the user's that its functions name. */
export function fingerprint(value: unknown, closures?: Closures): string {
  const print = new Fingerprint(closures);
  print.add(value);
  return print.hash.digest('hex');
}
