import { get as getHttp, type IncomingMessage, type OutgoingHttpHeaders, STATUS_CODES } from 'node:http';
import { get as getHttps } from 'node:https';
import { unescape as percentDecoded } from 'node:querystring';
import { DecantError, messageOf, RunError } from '@decant/core';
import { codeOf } from '../../system-error.ts';
import { isPassingStatus, timeoutMilliseconds } from '../patience.ts';
import { PassingFailure, silence } from '../transfer.ts';
import { type AddressFilter, filtered } from './address-filter.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** A wrong name or certificate stays wrong. */
const LASTING_FAULT = /ENOTFOUND|CERT|SSL|TLS|SIGNATURE|EPROTO/;

export interface Answer {
  readonly response: IncomingMessage;
  /** Where the redirects ended. */
  readonly url: URL;
}

/** What goes to one origin and to no other: the user and password in its URL, and these headers. */
export interface Credentials {
  readonly home: URL;
  /** With names in lower case. */
  readonly headers?: OutgoingHttpHeaders;
}

export interface GetOptions {
  readonly signal?: AbortSignal;
  readonly credentials?: Credentials;
  readonly mayConnect?: AddressFilter;
}

function send(url: URL, headers: OutgoingHttpHeaders, { signal, mayConnect }: GetOptions): Promise<IncomingMessage> {
  const limit = timeoutMilliseconds();
  const bare = Object.assign(new URL(url), { username: '', password: '' });
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? getHttps : getHttp)(bare, {
      headers,
      ...(mayConnect && filtered(url, mayConnect)),
    });
    const timer = setTimeout(() => request.destroy(silence(limit)), limit);
    const stop = (): void => void request.destroy();
    const settle = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    };
    signal?.addEventListener('abort', stop);
    request.on('response', (response) => {
      settle();
      resolve(response);
    });
    request.on('error', (error) => {
      settle();
      if (error instanceof DecantError) return reject(error);
      const reason = `Could not get an answer from ${url.host} (${messageOf(error).trim() || codeOf(error)}).`;
      const isLasting = LASTING_FAULT.test(codeOf(error) ?? '');
      reject(isLasting ? new RunError('CONNECTION_FAILED', reason) : new PassingFailure(reason));
    });
  });
}

function authorizationOf({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}` };
}

function redirected(from: URL, location: string): URL {
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (to && (to.protocol === 'https:' || to.protocol === from.protocol)) return to;
  const where =
    to?.protocol === 'http:' ? 'from https to http, which is not encrypted' : 'to something other than http(s)';
  throw new RunError('CONNECTION_FAILED', `The server redirects ${where}.`);
}

/** The server's own words are left out, since they may repeat a token. */
function refusal({ statusCode: status = 0, headers }: IncomingMessage): RunError {
  const reason = `The server answered ${status} ${STATUS_CODES[status] ?? ''}`.trim().concat('.');
  if (isPassingStatus(status)) {
    const asked = headers['retry-after'] ?? '';
    return new PassingFailure(
      reason,
      (/^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0,
    );
  }
  if (status === 404 || status === 410) return new RunError('NOT_FOUND', reason);
  const hint = status === 401 || status === 403 ? 'Check the password or token in the URL.' : undefined;
  return new RunError('CONNECTION_FAILED', reason, { hint });
}

/** One GET, with its redirects. */
export async function get(first: URL, headers: OutgoingHttpHeaders, options: GetOptions = {}): Promise<Answer> {
  const { credentials = { home: first } } = options;
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const { home } = credentials;
    const own =
      url.origin === home.origin ? { ...authorizationOf(home), ...credentials.headers } : authorizationOf(url);
    const usual = { accept: '*/*', 'accept-encoding': 'identity', 'user-agent': 'decant' };
    const response = await send(url, { ...usual, ...headers, ...own }, options);
    const { statusCode = 0, headers: answered } = response;
    if (statusCode === 200 || statusCode === 203 || (statusCode === 206 && headers.range)) return { response, url };
    response.destroy();
    if (!REDIRECTS.includes(statusCode) || !answered.location) throw refusal(response);
    url = redirected(url, answered.location);
  }
  throw new RunError('CONNECTION_FAILED', `The server redirects more than ${MOST_REDIRECTS} times.`);
}
