import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Writable } from 'node:stream';
import { type ErrorDetails, RunError } from '@decant/core';
import type { z } from 'zod';

export interface Request {
  /** The `:name` parts of the route's path, decoded. */
  readonly params: Readonly<Record<string, string>>;
  readonly headers: IncomingHttpHeaders;
  /** Aborted when the client goes away. */
  readonly signal: AbortSignal;
  /** Of a name that is repeated, the last value. A mismatch is a 400. */
  query<T>(shape: z.ZodType<T>): T;
  /** A small JSON body. An empty one is `{}`. A mismatch is a 400. */
  json<T>(shape: z.ZodType<T>): Promise<T>;
  /** The body as it comes. Past the limit it throws a 413. */
  bytes(limit: number): AsyncIterable<Uint8Array>;
}

export type Reply = {
  /** The default is 200. */
  readonly status?: number;
  /** In lower case. They win over the server's own, such as `content-security-policy`. */
  readonly headers?: OutgoingHttpHeaders;
} & (
  | { readonly json: object }
  | { readonly body: string | Uint8Array }
  /** If it throws before its first byte, the client gets the error; after that, a broken connection. */
  | { write(to: Writable): Promise<unknown> }
);

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Such as `/api/runs/:id/log`. */
  readonly path: string;
  /** It needs no token, as the page's own files don't. */
  readonly isPublic?: boolean;
  handle(request: Request): Reply | Promise<Reply>;
}

/**
 * An error with its own status. Otherwise NOT_FOUND is a 404, ALREADY_EXISTS and INVALID_STATE a 409, a `DataError` a
 * 422, STORE_FAILED and foreign errors a 500, and the rest a 400. The body is `{ error: { code, message, where, hint } }`.
 */
export class HttpError extends RunError {
  readonly status: number;

  constructor(status: number, code: RunError['code'], reason: string, details?: ErrorDetails) {
    super(code, reason, details);
    this.status = status;
  }
}
