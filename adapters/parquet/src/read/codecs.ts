import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { DataError, RunError } from '@decant/core';
import type { CompressionCodec } from 'hyparquet';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { snappyUncompressor } from 'hysnappy';
import { cursorAt } from './cursor.ts';

/** A page is decompressed whole. */
export const MOST_PAGE_BYTES = 2 ** 30;

export function pageTooLarge(): DataError {
  return new DataError('LIMIT_EXCEEDED', 'A page of values is larger than the limit of 1 GiB.');
}

function wrongLength(): Error {
  return new Error('a page is not as long as its header says');
}

/** Decompresses the pages of one file. */
export class Codecs {
  #unsnap: ReturnType<typeof snappyUncompressor> | undefined;

  async decompress(codec: CompressionCodec, bytes: Buffer, length: number): Promise<Buffer> {
    // A page with no values may have no compressed bytes either.
    if (length === 0) return Buffer.alloc(0);
    const page = await this.#decompress(codec, bytes, length);
    if (page.length !== length) throw wrongLength();
    return Buffer.from(page.buffer, page.byteOffset, length);
  }

  async #decompress(codec: CompressionCodec, bytes: Buffer, length: number): Promise<Uint8Array> {
    switch (codec) {
      case 'UNCOMPRESSED':
        return bytes;
      case 'SNAPPY':
        // hysnappy would fill the difference with what its last page left in memory.
        if (readVarInt(cursorAt(bytes)) !== length) throw wrongLength();
        this.#unsnap ??= snappyUncompressor();
        return this.#unsnap(bytes, length);
      case 'GZIP':
        return gunzipSync(bytes, { maxOutputLength: length });
      case 'BROTLI':
        return brotliDecompressSync(bytes, { maxOutputLength: length });
      default: {
        const decompress = (await import('hyparquet-compressors')).compressors[codec];
        if (decompress) return decompress(bytes, length);
        throw new RunError('UNSUPPORTED', `Parquet's ${codec ?? 'newest'} compression is not read.`, {
          hint: 'Write the file again with Snappy or Zstandard.',
        });
      }
    }
  }
}
