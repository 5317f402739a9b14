// Loads an uploaded file into a table, for node:http, Express and the like: createServer(uploadsTo('shop.db#orders')).
import type { IncomingMessage, ServerResponse } from 'node:http';
import { copy, DataError, DecantError, type ErrorCode, fromBytes } from 'decant';

/** Beside every `DataError`, these are the file's fault, given that the options below are right. */
const OF_THE_FILE: readonly ErrorCode[] = ['UNKNOWN_FORMAT', 'UNKNOWN_FIELD', 'AMBIGUOUS_DATASET'];

function isOfTheFile(error: unknown): error is DecantError {
  return error instanceof DataError || (error instanceof DecantError && OF_THE_FILE.includes(error.code));
}

export function uploadsTo(table: string, maxBytes = 50_000_000) {
  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const stop = new AbortController();
    response.once('close', () => stop.abort());
    const name = new URLSearchParams(request.url?.split('?')[1]).get('name') ?? 'upload';
    const upload = fromBytes(request, { name, maxBytes });
    try {
      const { rowsWritten, notices } = await copy(upload, table, {
        mode: 'upsert',
        key: ['id'],
        check: [{ field: 'price', required: true, minimum: 0 }],
        signal: stop.signal,
      });
      reply(200, { rowsWritten, notices });
    } catch (error) {
      if (isOfTheFile(error)) {
        const { code, reason, where } = error;
        reply(code === 'LIMIT_EXCEEDED' ? 413 : 422, { code, reason, line: where.line ?? where.row });
      } else if (!stop.signal.aborted) {
        console.error(error);
        reply(500, {});
      }
    } finally {
      await upload.close();
    }
  };
}
