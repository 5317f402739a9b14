// Who may talk to the server.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { quote, RunError } from '@decant/core';
import { z } from 'zod';
import type { ServeOptions } from '../options.ts';
import { HttpError, type Route } from './route.ts';

const TOKEN = /^[!-~]{16,1024}$/;
const HOST = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/i;
const SESSION_SECONDS = 604_800;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(host: string): boolean {
  return host === 'localhost' || (isIP(host) > 0 && LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'));
}

/** In a time that tells nothing of either text. */
function isSame(given: string, known: string): boolean {
  const [a, b] = [given, known].map((text) => createHash('sha256').update(text).digest());
  return timingSafeEqual(a, b);
}

function hostOfOrigin(origin: string): string | undefined {
  return /^https?:\/\/(.+)$/.exec(origin)?.[1].toLowerCase();
}

/** Browsers share cookies between the ports of a host, so servers there need a name each. */
function cookieNameFor(host = ''): string {
  return `decant${HOST.exec(host)?.[2]?.replace(':', '-') ?? ''}`;
}

function unauthorized(reason: string): HttpError {
  return new HttpError(401, 'INVALID_OPTION', reason, { hint: 'Send it as Authorization: Bearer TOKEN.' });
}

export class Access {
  /** The address to bind to. */
  readonly host: string;
  readonly #token: string | undefined;
  readonly #names: ReadonlySet<string>;

  constructor({ host = '127.0.0.1', token, allowHosts = [] }: ServeOptions) {
    const hint = 'Set DECANT_TOKEN, or give --token-file. `openssl rand -hex 32` makes one.';
    if (token !== undefined && !TOKEN.test(token))
      throw new RunError('INVALID_OPTION', 'A token must have 16 to 1,024 ASCII characters, and no spaces.', { hint });
    // A name of its own means that a proxy brings in other machines.
    const open = [host, ...allowHosts].find((name) => !isLoopback(name));
    if (open !== undefined && token === undefined)
      throw new RunError('INVALID_OPTION', `To be reached as ${quote(open)}, the server needs a token.`, { hint });
    const misshapen = allowHosts.find((name) => !isIP(name) && !/^[\w.-]+$/.test(name));
    if (misshapen !== undefined)
      throw new RunError('INVALID_OPTION', `${quote(misshapen)} is not a host name.`, {
        hint: 'Give it with no scheme and no port.',
      });
    this.host = host;
    this.#token = token;
    this.#names = new Set([host, ...allowHosts].map((name) => name.toLowerCase()));
  }

  /** Refuses a name that may have been rebound to this address, and what another site has made a browser send. */
  checkOrigin({ headers, socket, method, url = '' }: IncomingMessage): void {
    const host = headers.host?.toLowerCase() ?? '';
    const name = HOST.exec(host)?.[1].replace(/^\[|\]$/g, '') ?? '';
    const isOwn = isLoopback(name) || this.#names.has(name) || name === socket.localAddress?.replace(/^::ffff:/, '');
    if (!name || !isOwn) {
      throw new HttpError(403, 'INVALID_OPTION', 'The server does not answer to that host name.', {
        hint: 'Start it with --allow-host NAME.',
      });
    }
    const isForeignOrigin = headers.origin !== undefined && hostOfOrigin(headers.origin) !== host;
    const isForeignSite = !['same-origin', 'none'].includes(String(headers['sec-fetch-site'] ?? 'none'));
    const isLinkToPage = method === 'GET' && headers['sec-fetch-dest'] === 'document' && /^\/(\?|$)/.test(url);
    if (isForeignOrigin || (isForeignSite && !isLinkToPage))
      throw new HttpError(403, 'INVALID_OPTION', 'The server takes no requests from other sites.');
  }

  checkToken({ headers }: IncomingMessage): void {
    if (this.#token === undefined) return;
    const bearer = /^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1];
    if (bearer === undefined) this.#checkSession(headers);
    else this.#check(bearer);
  }

  #checkSession(headers: IncomingMessage['headers']): void {
    const session = new RegExp(`(?:^|; *)${cookieNameFor(headers.host)}=((\\d+)\\.\\w+)`).exec(headers.cookie ?? '');
    const isSignedIn =
      session && Number(session[2]) > Date.now() && isSame(session[1], this.#sessionUntil(Number(session[2])));
    if (!isSignedIn) throw unauthorized('The server needs its token.');
  }

  /** Trades the token for a cookie, which links and downloads carry too. */
  get sessionRoute(): Route {
    return {
      method: 'POST',
      path: '/api/session',
      isPublic: true,
      handle: async ({ json, headers }) => {
        const { token } = await json(z.strictObject({ token: z.string() }));
        if (this.#token === undefined) return { json: {} };
        this.#check(token);
        const cookie = [
          `${cookieNameFor(headers.host)}=${this.#sessionUntil(Date.now() + SESSION_SECONDS * 1000)}`,
          ...[`Max-Age=${SESSION_SECONDS}`, 'Path=/', 'HttpOnly', 'SameSite=Strict'],
          ...(headers.origin?.startsWith('https:') ? ['Secure'] : []),
        ];
        return { json: {}, headers: { 'set-cookie': cookie.join('; ') } };
      },
    };
  }

  #check(token: string): void {
    if (!isSame(token, String(this.#token))) throw unauthorized('That is not the token.');
  }

  #sessionUntil(expiry: number): string {
    return `${expiry}.${createHmac('sha256', String(this.#token)).update(`session until ${expiry}`).digest('hex')}`;
  }
}
