import type { IncomingMessage } from 'node:http';
import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { type Notice, quote, RunError } from '@decant/core';
import { formatOfName } from '../../choose-format.ts';
import { contentTypeOf, Download, type DownloadFacts } from '../download.ts';
import { retrying } from '../patience.ts';
import { type RemoteFile, type Reply, TRANSFER_RETRIES, Transfer } from '../transfer.ts';
import { type Answer, type GetOptions, get } from './get.ts';

export const UNMARKED_END: Notice = {
  code: 'LENGTH_UNKNOWN',
  message: "The server doesn't say where the file ends, so a download that it broke off would look complete.",
};

export interface ArrivingFile extends Omit<DownloadFacts, 'servesRanges'> {
  readonly size?: number;
  readonly chunks: AsyncIterable<Buffer>;
  readonly notices: readonly Notice[];
}

export interface OpenUrl {
  readonly download: Download;
  /** The body ends where the connection does, so its end can't be told from a break. */
  readonly hasUnmarkedEnd: boolean;
}

function replyOf(response: IncomingMessage): Reply {
  const { etag, 'content-length': length, 'content-range': range = '', 'content-encoding': coding } = response.headers;
  // Gzip is recognised by its first bytes, like any other compressed file.
  if (coding && !/^(identity|(x-)?gzip)$/i.test(coding)) {
    response.destroy();
    throw new RunError('UNSUPPORTED', `The server sent the file as ${quote(coding)}, though asked to send it plain.`);
  }
  const version = etag?.startsWith('W/') ? undefined : etag;
  if (response.statusCode !== 206)
    return { body: response, start: 0, version, size: length ? Number(length) : undefined };
  const [, start, size] = /^bytes (\d+)-\d+\/(\d+)?/.exec(range) ?? [];
  return {
    body: response,
    start: Number(start ?? Number.POSITIVE_INFINITY),
    version,
    size: size ? Number(size) : undefined,
  };
}

/** The first name that says a format: the one asked for, the one that the server suggests, or the one redirected to. */
function nameOf(asked: URL, { response, url }: Answer): string {
  const suggested = /filename\*?=(?:utf-8'[^']*')?(?:"([^"]*)"|([^;\s]*))/i.exec(
    response.headers['content-disposition'] ?? '',
  );
  const paths = [asked.pathname, suggested?.[1] ?? suggested?.[2] ?? '', url.pathname];
  const names = paths.map((path) => posix.basename(percentDecoded(path).replaceAll('\\', '/')));
  return names.find((name) => formatOfName(name)) ?? (names[0] || asked.hostname);
}

interface Requested {
  readonly file: RemoteFile;
  readonly first: Reply;
  readonly facts: DownloadFacts;
  readonly hasUnmarkedEnd: boolean;
}

async function request(url: URL, options: GetOptions): Promise<Requested> {
  const answer = await retrying(TRANSFER_RETRIES, () => get(url, {}, options), options.signal);
  const { headers } = answer.response;
  const first = replyOf(answer.response);
  const { size, version } = first;
  const file: RemoteFile = {
    size,
    version,
    async request(start, end, signal) {
      const range = `bytes=${start}-${end === undefined ? '' : end - 1}`;
      // With no version, what was read is fetched again and compared.
      const conditions = version && size !== undefined ? { range, 'if-range': version } : {};
      return replyOf((await get(url, conditions, { ...options, signal })).response);
    },
  };
  const facts = {
    name: nameOf(url, answer),
    ...contentTypeOf(headers['content-type']),
    servesRanges: headers['accept-ranges'] === 'bytes',
  };
  const hasUnmarkedEnd = size === undefined && !/chunked/i.test(headers['transfer-encoding'] ?? '');
  return { file, first, facts, hasUnmarkedEnd };
}

export async function openUrl(url: URL): Promise<OpenUrl> {
  const { file, first, facts, hasUnmarkedEnd } = await request(url, {});
  return { download: new Download(file, facts, first), hasUnmarkedEnd };
}

/** Gives `receive` a file's bytes, once and with no spool. A download that breaks off is taken up again. */
export async function receiveUrl<T>(
  url: URL,
  options: GetOptions & { readonly signal: AbortSignal },
  receive: (file: ArrivingFile) => Promise<T>,
): Promise<T> {
  const { file, first, facts, hasUnmarkedEnd } = await request(url, options);
  try {
    const chunks = new Transfer(file).rest(options.signal, first);
    return await receive({ ...facts, size: file.size, chunks, notices: hasUnmarkedEnd ? [UNMARKED_END] : [] });
  } finally {
    first.body.destroy();
  }
}
