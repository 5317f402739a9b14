import type { IncomingHttpHeaders } from 'node:http';
import { DataError, isPlainObject, type JsonValue, type Notify, quote, RunError, textOf } from '@decant/core';

/** The way to a part of a JSON document: keys joined by dots, or a list of them. */
export type JsonPath = string | readonly (string | number)[];

/** One answer of a JSON API, as a paging function gets it. */
export interface JsonPage {
  /** Where it came from, after any redirects. */
  readonly url: URL;
  /** From 1. */
  readonly number: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: JsonValue;
  readonly records: readonly unknown[];
}

/** A URL, which may be relative to the page's, or nothing after the last page. */
type NextUrl = string | URL | null | undefined | false;

/** How `httpJson` finds the next page. */
export type Paging =
  /** The `Link` header. */
  | 'link'
  | 'none'
  /** Where the body has the next page's URL. */
  | { readonly next: JsonPath }
  /** Where the body has a token, and the parameter that takes it. */
  | { readonly cursor: JsonPath; readonly parameter: string }
  /** The parameter that counts pages, from its value in the URL or else from 1, until one is empty. */
  | { readonly page: string }
  /** The parameter that counts records, from its value in the URL or else from 0, until a page is empty. */
  | { readonly offset: string }
  | ((page: JsonPage) => NextUrl | Promise<NextUrl>);

/** One reading's way through the pages. */
export interface Pager {
  readonly first: URL;
  /** It makes up the URLs, so a server that ignores them gives the same page for ever. */
  readonly counts?: string;
  next(page: JsonPage): NextUrl | Promise<NextUrl>;
}

const LINK = /<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^,"])*)/g;
const RELATIONS = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))/i;

export function pathText(path: JsonPath): string {
  return quote([path].flat().join('.'));
}

/** Undefined if there is nothing. A key that has dots of its own is found too, as `@odata.nextLink` is. */
export function valueAt(body: JsonValue, path: JsonPath): JsonValue | undefined {
  const isOneKey = typeof path === 'string' && isPlainObject(body) && Object.hasOwn(body, path);
  const keys = typeof path !== 'string' ? path : isOneKey ? [path] : path.split('.');
  return keys.reduce<JsonValue | undefined>(
    (part, key) => (typeof part === 'object' && part && Object.hasOwn(part, key) ? Reflect.get(part, key) : undefined),
    body,
  );
}

function nextLink({ headers }: JsonPage): NextUrl {
  const isNext = ([, , parameters]: RegExpMatchArray): boolean => {
    const [, quoted, bare = ''] = RELATIONS.exec(parameters) ?? [];
    return (quoted ?? bare).toLowerCase().split(/\s+/).includes('next');
  };
  return [...String(headers.link ?? '').matchAll(LINK)].find(isNext)?.[1];
}

function withParameter(url: URL, name: string, value: string | number): URL {
  const changed = new URL(url);
  changed.searchParams.set(name, String(value));
  return changed;
}

/** Many servers leave it out of the last page, so a misspelt path can only be pointed out. */
function tokenAt({ body, number }: JsonPage, path: JsonPath, notify: Notify): string | undefined {
  const token = valueAt(body, path);
  if (token === undefined && number === 1) {
    notify({
      code: 'ONE_PAGE',
      message: `The first page has no ${pathText(path)}, so it is taken to be the only one.`,
    });
  }
  if (token === undefined || token === null || token === false || token === '') return undefined;
  if (token !== true && !Array.isArray(token) && !isPlainObject(token)) return textOf(token);
  throw new DataError('BAD_SYNTAX', `${pathText(path)} is neither text nor a number.`);
}

function counting(url: URL, name: string, usualStart: number, stepOf: (page: JsonPage) => number): Pager {
  let count = Number(url.searchParams.get(name) ?? usualStart);
  if (!Number.isSafeInteger(count))
    throw new RunError('INVALID_OPTION', `In the URL, ${quote(name)} is not a whole number.`);
  return {
    first: withParameter(url, name, count),
    counts: name,
    next(page) {
      count += stepOf(page);
      return page.records.length > 0 && withParameter(url, name, count);
    },
  };
}

export function checkPaging(paging: Paging): void {
  if (typeof paging === 'function' || paging === 'link' || paging === 'none') return;
  const keys = isPlainObject(paging) && Object.values(paging).every(Boolean) ? Object.keys(paging).sort().join() : '';
  if (['next', 'cursor,parameter', 'page', 'offset'].includes(keys)) return;
  throw new RunError('INVALID_OPTION', 'That is not a way of paging.', {
    hint: "Use 'link', 'none', { next }, { cursor, parameter }, { page }, { offset } or a function.",
  });
}

export function pagerFor(paging: Paging, first: URL, notify: Notify): Pager {
  if (typeof paging === 'function') return { first, next: paging };
  if (typeof paging === 'string') return { first, next: paging === 'link' ? nextLink : () => undefined };
  if ('page' in paging) return counting(first, paging.page, 1, () => 1);
  if ('offset' in paging) return counting(first, paging.offset, 0, ({ records }) => records.length);
  if ('next' in paging) return { first, next: (page) => tokenAt(page, paging.next, notify) };
  return {
    first,
    next(page) {
      const cursor = tokenAt(page, paging.cursor, notify);
      return cursor && withParameter(first, paging.parameter, cursor);
    },
  };
}
