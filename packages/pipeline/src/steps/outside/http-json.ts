import { createHash } from 'node:crypto';
import {
  checkCount,
  counted,
  DataError,
  Endpoint,
  inDataset,
  isPlainObject,
  type JsonValue,
  listNames,
  parseLocation,
  quote,
  type RawBatch,
  type ReadOptions,
  type ReadRequest,
  RecordCollector,
  RunError,
  SourceStream,
  singleTableEndpoint,
  stringifyJson,
} from '@decant/core';
import { getJson } from '@decant/io';
import { checkOptionNames } from '../check-options.ts';
import { checkPaging, type JsonPage, type JsonPath, type Paging, pagerFor, pathText, valueAt } from './paging.ts';

const READ_OPTIONS = ['schema', 'types', 'expand', 'decimals', 'select', 'limit'] as const;

/** How to ask an API for its records, page by page. */
export interface HttpJsonOptions extends Pick<ReadOptions, (typeof READ_OPTIONS)[number]> {
  /** Where a page has its records. By default the body is the list of them, or is one. */
  readonly records?: JsonPath | ((body: JsonValue) => readonly unknown[]);
  /** How to find the next page. The default is `link`. */
  readonly paging?: Paging;
  /** Sent to the origin of the URL, and to no other. */
  readonly headers?: Readonly<Record<string, string>>;
  /** More pages than this are an error. The default is 100,000. */
  readonly maxPages?: number;
  /** The name for a target that takes the source's. By default the end of the URL's path. */
  readonly name?: string;
}

type Settings = Required<Pick<HttpJsonOptions, 'paging' | 'headers' | 'maxPages'>> & Pick<HttpJsonOptions, 'records'>;

function checkedHeaders(headers: Settings['headers']): Settings['headers'] {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (typeof value === 'string' && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~\x80-\xff]*$/.test(value)) {
      return [name.toLowerCase(), value];
    }
    // Not even its name is shown, for that may be the whole line.
    throw new RunError('INVALID_OPTION', 'A header needs a plain name, and a value that is one line of text.');
  });
  return Object.fromEntries(entries);
}

function listsIn(body: JsonValue): string[] {
  return Object.entries(isPlainObject(body) ? body : {}).flatMap(([key, value]) =>
    Array.isArray(value) && value.every(isPlainObject) ? [key] : [],
  );
}

function recordsIn(body: JsonValue, path: Settings['records']): readonly unknown[] {
  const found = typeof path === 'function' ? path(body) : valueAt(body, path ?? []);
  if (Array.isArray(found)) return found;
  if (found === null) return [];
  const lists = listsIn(body);
  if (isPlainObject(found) && path === undefined && lists.length === 0) return [found];
  const where = path === undefined || typeof path === 'function' ? '' : ` at ${pathText(path)}`;
  throw new DataError('BAD_SYNTAX', `There is no list of records${where}.`, {
    hint: `Say where it is with the option records${lists.length > 0 ? `: the answer has ${listNames(lists)}` : ''}.`,
  });
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest().toString('latin1', 0, 16);
}

function resolved(next: string | URL, from: URL): URL {
  const to = URL.canParse(String(next), from.href) ? new URL(next, from) : undefined;
  if (to && (to.protocol === 'https:' || to.protocol === from.protocol)) return to;
  throw new RunError(
    'CONNECTION_FAILED',
    `The next page is not at an ${from.protocol === 'http:' ? 'http(s)' : 'https'} URL.`,
  );
}

async function* pagesOf(home: URL, label: string, settings: Settings, request: ReadRequest): AsyncGenerator<JsonPage> {
  const { paging, headers, maxPages } = settings;
  const pager = pagerFor(paging, home, request.notify);
  const visited = new Set<string>();
  let lastContent: string | undefined;
  let number = 1;
  try {
    for (let url = pager.first; ; number++) {
      if (visited.size === visited.add(digestOf(url.href)).size) {
        throw new RunError('STORE_FAILED', 'It has the URL of an earlier page, so the pages go round in a circle.');
      }
      if (number > maxPages) {
        throw new DataError('LIMIT_EXCEEDED', `There are more than the limit of ${counted(maxPages, 'page')}.`, {
          hint: 'Raise maxPages, or use limit to read only the first rows.',
        });
      }
      const answer = await getJson(url, { home, headers }, request.signal);
      // A copy, which a paging function may change. The password goes from `home` alone.
      const from = Object.assign(new URL(answer.url), { username: '', password: '' });
      const page = { ...answer, url: new URL(from), number, records: recordsIn(answer.body, settings.records) };
      const content = pager.counts && digestOf(stringifyJson(page.records));
      if (pager.counts && content === lastContent) {
        const reason = `It has the same records as the page before, so the server ignores ${quote(pager.counts)}.`;
        throw new RunError('STORE_FAILED', reason);
      }
      lastContent = content;
      yield page;
      const next = await pager.next(page);
      if (!next) return;
      url = resolved(next, from);
    }
  } catch (error) {
    throw number > 1 ? inDataset(error, `${label}, page ${number}`) : error;
  }
}

async function* batchesOf(pages: AsyncIterable<JsonPage>): AsyncGenerator<RawBatch> {
  const collector = new RecordCollector();
  for await (const { records } of pages) {
    for (const record of records) if (collector.add(record)) yield collector.flush();
    // So that a reader with a limit asks for no more pages than it needs.
    if (!collector.isEmpty) yield collector.flush();
  }
}

/** The records of a JSON API, page after page. Each reading asks the server again. */
export function httpJson(url: string | URL, options: HttpJsonOptions = {}): SourceStream {
  checkOptionNames(options, ['records', 'paging', 'headers', 'maxPages', 'name', ...READ_OPTIONS]);
  const { records, paging = 'link', headers = {}, maxPages = 100_000, name, ...reading } = options;
  checkPaging(paging);
  checkCount('maxPages', maxPages);
  const settings = { records, paging, headers: checkedHeaders(headers), maxPages };
  const endpoint = new Endpoint(async () => {
    const { address, scheme, label } = parseLocation(String(url));
    if ((scheme !== 'http' && scheme !== 'https') || !URL.canParse(address)) {
      throw new RunError('INVALID_OPTION', 'It is not a valid http(s) URL.', { dataset: label });
    }
    const home = new URL(address);
    return singleTableEndpoint(label, {
      datasetNames: async () => [name ?? (/([^/.]+)(\.json)?\/*$/.exec(home.pathname)?.[1] || home.hostname)],
      read: async (request) => ({
        isOneShot: true,
        batches: () => batchesOf(pagesOf(home, label, settings, request)),
        // Without it the core would keep the pages, and a later run would get the old ones.
        close: async () => {},
      }),
    }).acquire();
  });
  return new SourceStream(endpoint, reading);
}
