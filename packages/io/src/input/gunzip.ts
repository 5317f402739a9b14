import { pipeline, Readable } from 'node:stream';
import { type ByteSource, DataError, DecantError, messageOf } from '@decant/core';
import { byteRange, CHUNK_BYTES, firstBytes } from './input.ts';

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

async function* gunzip(source: ByteSource): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  const compressed = Readable.from(source.chunks(), { objectMode: false });
  try {
    yield* pipeline(compressed, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (cause) {
    if (cause instanceof DecantError) throw cause;
    throw new DataError('BAD_SYNTAX', `The gzip data is damaged or cut short (${messageOf(cause)}).`, { cause });
  }
}

export async function isGzip(source: ByteSource): Promise<boolean> {
  return GZIP_MAGIC.equals(await firstBytes(source, GZIP_MAGIC.length));
}

export function gunzipped(source: ByteSource): ByteSource {
  return { charset: source.charset, chunks: (start, end) => byteRange(gunzip(source), start, end) };
}
