import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { DataError, type JsonValue, parseJson, quote, RunError } from '@decant/core';
import { codeOf } from '../../system-error.ts';
import { retrying } from '../patience.ts';
import { chunksOf, TRANSFER_RETRIES } from '../transfer.ts';
import { type Credentials, get } from './get.ts';

const MOST_BYTES = 64 << 20;

export interface JsonAnswer {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: JsonValue;
}

function tooLarge(): DataError {
  return new DataError('LIMIT_EXCEEDED', `The answer is larger than the limit of ${MOST_BYTES >> 20} MiB.`, {
    hint: 'Ask for smaller pages, or read the URL as a file.',
  });
}

async function bodyOf(response: IncomingMessage, signal = new AbortController().signal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(response, signal)) {
    size += chunk.length;
    if (size > MOST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function unpacked(bytes: Buffer, coding = 'identity'): Buffer {
  if (/^identity$/i.test(coding)) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_BYTES });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new RunError('UNSUPPORTED', `The server sent its answer as ${quote(coding)}, which can't be unpacked.`);
  }
}

/** The parser's own message is left out, since it quotes the answer, which may repeat a token. */
function parsed(bytes: Buffer, { 'content-type': type = '' }: IncomingHttpHeaders): JsonValue {
  try {
    return parseJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new DataError('BAD_SYNTAX', 'The answer is not JSON in UTF-8.', {
      hint: type.startsWith('text/html') ? 'It is a web page, which may be asking for a login.' : undefined,
    });
  }
}

/** One JSON document, with all its digits. An answer that is cut off is asked for again. */
export async function getJson(first: URL, credentials: Credentials, signal?: AbortSignal): Promise<JsonAnswer> {
  const attempt = async (): Promise<JsonAnswer> => {
    const { response, url } = await get(first, { accept: 'application/json' }, { signal, credentials });
    const { headers } = response;
    return {
      url,
      headers,
      body: parsed(unpacked(await bodyOf(response, signal), headers['content-encoding']), headers),
    };
  };
  return retrying(TRANSFER_RETRIES, attempt, signal);
}
