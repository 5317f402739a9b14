import { isPlainObject } from '@decant/core';
import { literalPattern } from '../patterns.ts';
import { type Report, reportUnder } from './mistake.ts';

/** `${NAME}` or `${NAME:-default}`. With a second `$` before it, it is only text. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;
const NAMES_SECRET = /pass|pwd|secret|token|key|credential|auth/i;
const PASSWORD_IN_URL = /^[^/]*\/\/[^:/]*:(.+)@/s;
/** Hiding a shorter value would blot out line numbers and parts of words. */
const SHORTEST_HIDDEN = 6;
const SHORTEST_START = 3;
const AS_DATA = 'Give it as an argument of its own, or among the values of the SQL.';

/** What stands for a value after the text `before`. Nothing, if it can't stand there as data. */
export type Spell = (value: string, name: string, before: string, text: string) => string | undefined;

export function mapTexts(
  value: unknown,
  change: (text: string, path: string[]) => string,
  path: string[] = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, change, [...path, String(index)]));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, [...path, key])]));
}

/** The variables that one pipeline reads. Any of them may be a secret. */
export class Variables {
  /** Those that it has read so far. */
  readonly used = new Map<string, string>();
  readonly #values: Readonly<Record<string, string | undefined>>;
  #own: Readonly<Record<string, string>> = {};

  constructor(values: Readonly<Record<string, string | undefined>>) {
    this.#values = values;
  }

  /** Adds a pipeline's own environment, which wins. */
  define(values: Readonly<Record<string, string>>): void {
    this.#own = values;
  }

  fillText(text: string, report: Report, spell: Spell = (value) => value): string {
    return text.replace(
      REFERENCE,
      (reference, isEscaped: string, name: string, fallback: string | undefined, at: number) => {
        if (isEscaped) return reference.slice(1);
        const isOwn = Object.hasOwn(this.#own, name);
        const value = isOwn ? this.#own[name] : Object.hasOwn(this.#values, name) ? this.#values[name] : undefined;
        if (fallback !== undefined && !value) return fallback;
        if (value !== undefined && !isOwn) this.used.set(name, value);
        const spelt = value === undefined ? undefined : spell(value, name, text.slice(0, at), text);
        if (value === undefined) report([], `The variable ${name} is not set.`);
        else if (spelt === undefined) report([], `The value of ${name} would be read as code here. ${AS_DATA}`);
        return spelt ?? reference;
      },
    );
  }

  /** Works on parsed YAML, so that a value is never more than part of one string. */
  fill<Content>(content: Content, report: Report): Content {
    return mapTexts(content, (text, path) => this.fillText(text, reportUnder(report, ...path))) as Content;
  }

  /** Text for people, with each value that was read put back as its variable's name. */
  readonly conceal = (text: string): string => {
    const names = new Map<string, string>();
    for (const [name, value] of this.used) {
      const isHidden = value.length >= SHORTEST_HIDDEN || NAMES_SECRET.test(name);
      const forms = [value, PASSWORD_IN_URL.exec(value)?.[1] ?? '', ...value.split('\n').filter(isLong)];
      for (const form of isHidden ? forms.filter(Boolean) : []) {
        for (const spelt of [form, encodeURIComponent(form.toWellFormed()), JSON.stringify(form).slice(1, -1)])
          names.set(spelt, name);
      }
    }
    for (const [whole, name] of [...names]) for (const start of startsCutShort(whole, text)) names.set(start, name);
    return replaceEach(text, [...names.keys()], (found) => `\${${names.get(found)}}`);
  };
}

/** Data for a checkpoint, with a mark in the place of each of these values. */
export function withMarks(content: unknown, values: ReadonlyMap<string, string>): unknown {
  const names = new Map([...values].filter(([, value]) => value !== '').map(([name, value]) => [value, name]));
  const markFor = (found: string): string => `\0${names.get(found) ?? ''}\0`;
  return mapTexts(content, (text) => replaceEach(text, [...names.keys(), '\0'], markFor));
}

export function withoutMarks(content: unknown, values: ReadonlyMap<string, string>): unknown {
  return mapTexts(content, (text) => text.replace(/\0(\w*)\0/g, (_, name: string) => values.get(name) ?? '\0'));
}

function isLong(text: string): boolean {
  return text.length >= SHORTEST_HIDDEN;
}

/** A message cuts long text short, with `…`. Gives the starts of a value that it has left so. */
function* startsCutShort(value: string, text: string): Generator<string> {
  const opening = value.slice(0, SHORTEST_START);
  for (const before of text.split('…').slice(0, -1)) {
    for (let at = before.indexOf(opening); at >= 0; at = before.indexOf(opening, at + 1)) {
      if (value.startsWith(before.slice(at))) yield `${before.slice(at)}…`;
    }
  }
}

/** In one pass, with the longest first. */
function replaceEach(text: string, wanted: readonly string[], replace: (found: string) => string): string {
  if (wanted.length === 0) return text;
  const patterns = wanted.toSorted((a, b) => b.length - a.length).map(literalPattern);
  return text.replace(new RegExp(patterns.join('|'), 'g'), replace);
}
