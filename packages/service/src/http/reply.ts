import type { ServerResponse } from 'node:http';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { DataError, DecantError, type ErrorCode, stringifyJson } from '@decant/core';
import { HttpError, type Reply } from './route.ts';

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

const STATUSES: Partial<Record<ErrorCode, number>> = {
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  INVALID_STATE: 409,
  STORE_FAILED: 500,
};

export function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  if (error instanceof DataError) return 422;
  return error instanceof DecantError ? (STATUSES[error.code] ?? 400) : 500;
}

/** What the server itself got wrong is for its log, since it may name paths. */
export function replyToError(error: unknown): Reply {
  const status = statusOf(error);
  const isTold = status !== 500 && error instanceof DecantError;
  return {
    status,
    headers: status === 401 ? { 'www-authenticate': 'Bearer' } : status === 503 ? { 'retry-after': '5' } : {},
    json: {
      error: isTold
        ? error.toJSON()
        : { code: 'STORE_FAILED', message: 'The server failed. Its log says why.', where: {} },
    },
  };
}

export async function send(response: ServerResponse, reply: Reply): Promise<void> {
  const begin = (own: object = {}): ServerResponse =>
    response.headersSent ? response : response.writeHead(reply.status ?? 200, { ...HEADERS, ...own, ...reply.headers });
  if (!('write' in reply)) {
    const body = 'json' in reply ? `${stringifyJson(reply.json)}\n` : reply.body;
    const type = 'json' in reply ? 'application/json; charset=utf-8' : 'application/octet-stream';
    begin({ 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
    return;
  }
  // Holds the headers back until the first byte, so that an error before it can still be told.
  const to = new Writable({ write: (chunk, _, done) => void begin().write(chunk, done) }).on('error', () => {});
  response.once('close', () => to.destroy(new Error('The client went away.')));
  await reply.write(to);
  await finished(to.writableEnded ? to : to.end());
  begin().end();
}
