// What decides whether a phase has changed. Hashing the pipeline's file would make mending the last phase rerun the
// first, and a function's text alone would miss a changed helper or constant, so the names in the text are followed.
import { createHash, type Hash } from 'node:crypto';
import { Decimal, isPlainObject, SourceStream, TargetStream } from '@decant/core';
import type { Closures } from './closures.ts';

const NAME = /(?<![\p{ID_Continue}$]|(?<!\.\.)\.)[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
const ENVIRONMENT = /process\.env(?:\.(\w+)|\[['"](\w+)['"]\])/g;
const MEMBERS = String.raw`(?:\.[\w$]+|\[[^\]]*\])*`;
const WRITE = String.raw`\s*(?:\+\+|--|(?:[-+*/%&|^]|\*\*|&&|\|\||\?\?)?=(?![=>]))|\.(?:push|add|set|unshift)\(`;

function wholeName(name: string): string {
  return `(?<![\\w$.])${name.replaceAll('$', '\\$')}(?![\\w$])`;
}

/** A counter or a list that the function fills says nothing about the function. */
function writesTo(text: string, name: string): boolean {
  return new RegExp(`${wholeName(name)}${MEMBERS}(?:${WRITE})|(?:\\+\\+|--)${wholeName(name)}`).test(text);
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
    for (const [, name, quoted] of text.matchAll(ENVIRONMENT)) this.add(process.env[name ?? quoted]);
    const scopes = this.#closures?.around(fn) ?? [];
    for (const name of new Set(text.match(NAME))) {
      const scope = scopes.find((each) => Object.hasOwn(each, name));
      if (!scope || writesTo(text, name)) continue;
      const value = scope[name];
      if (!isModule(value)) this.add(value);
      else
        for (const [, member] of text.matchAll(new RegExp(`${wholeName(name)}\\.([\\w$]+)`, 'g')))
          this.add(value[member]);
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
    // Beyond an instance's own data lie sockets and timers, which differ from run to run.
    else if (!isInInstance) {
      this.add(value.constructor);
      this.#addProperties(value, true);
    }
    this.#put('end', '');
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
