import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { counted } from '@decant/core';
import type { z } from 'zod';
import { HttpError, type Request } from './route.ts';

const LARGEST_JSON = 65_536;

function checked<T>(shape: z.ZodType<T>, value: unknown, what: string): T {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new HttpError(
    400,
    'INVALID_OPTION',
    `The ${what} is wrong${path.length > 0 ? ` at ${path.join('.')}` : ''}. ${message}.`,
  );
}

async function* bytesOf(message: IncomingMessage, limit: number): AsyncGenerator<Uint8Array> {
  const check = (size: number): void => {
    if (size > limit)
      throw new HttpError(413, 'INVALID_OPTION', `The body is past the limit of ${counted(limit, 'byte')}.`);
  };
  check(Number(message.headers['content-length']));
  let size = 0;
  // The connection must outlive a refusal, or the client would never read it.
  for await (const chunk of message.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    check(size);
    yield chunk;
  }
}

async function jsonOf(message: IncomingMessage): Promise<unknown> {
  const text = (await buffer(bytesOf(message, LARGEST_JSON))).toString();
  if (text === '') return {};
  if (!/^application\/json\s*(;|$)/i.test(message.headers['content-type'] ?? ''))
    throw new HttpError(415, 'INVALID_OPTION', 'The body must be sent as Content-Type: application/json.');
  try {
    return JSON.parse(text);
  } catch {
    throw new HttpError(400, 'INVALID_OPTION', 'The body is not JSON.');
  }
}

export function requestOf(
  message: IncomingMessage,
  search: string,
  params: Request['params'],
  signal: AbortSignal,
): Request {
  return {
    params,
    signal,
    headers: message.headers,
    query: (shape) => checked(shape, Object.fromEntries(new URLSearchParams(search)), 'query'),
    json: async (shape) => checked(shape, await jsonOf(message), 'body'),
    bytes: (limit) => bytesOf(message, limit),
  };
}
