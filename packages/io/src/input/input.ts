import type { Stats } from 'node:fs';
import { type ByteSource, DataError, grouped } from '@decant/core';

/** Each chunk has a fixed cost, but a larger one and its cell bounds no longer stay in the processor's cache. */
export const CHUNK_BYTES = 512 * 1024;

/** A regular file, as another thread can find it. */
export interface StoredFile {
  readonly path: string;
  readonly stats: Stats;
  /** Hears how far that thread has come. */
  readonly onProgress?: (offset: number) => void;
}

/** Bytes that may be just those of a file. */
export interface FileBytes extends ByteSource {
  readonly file?: StoredFile;
}

/** Bytes as they are stored, perhaps compressed. */
export interface Input extends FileBytes {
  /** A file name, whose extension suggests the format. */
  readonly name: string;
  /** What its server called it, in lower case and without parameters. */
  readonly mediaType?: string;
}

/** A range of a stream that can only be read from its start, in chunks of bounded size. */
export async function* byteRange(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  start = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<Buffer> {
  let offset = 0;
  for await (const chunk of chunks) {
    const last = Math.min(chunk.length, end - offset);
    for (let at = Math.max(0, start - offset); at < last; at += CHUNK_BYTES)
      yield chunk.subarray(at, Math.min(last, at + CHUNK_BYTES));
    offset += chunk.length;
    if (offset >= end) return;
  }
}

/** The same bytes, but reading fails as soon as it is known that there are more than `most`. */
export function atMost(source: ByteSource, most: number): ByteSource {
  const { size, charset } = source;
  const tooLarge = (): DataError =>
    new DataError('LIMIT_EXCEEDED', `It is larger than the limit of ${grouped(most)} bytes.`);
  return {
    size,
    charset,
    async *chunks(start = 0, end?: number) {
      if ((size ?? 0) > most) throw tooLarge();
      let reached = start;
      for await (const chunk of source.chunks(start, end)) {
        reached += chunk.length;
        if (reached > most) throw tooLarge();
        yield chunk;
      }
    },
  };
}

/** The first bytes of a source, or all if it has fewer. */
export async function firstBytes(source: ByteSource, count: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source.chunks(0, count)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The whole of a source, for a format that can't stream. `what` names the kind of file in the refusal. */
export async function readAllBytes(source: ByteSource, most: number, what: string): Promise<Buffer> {
  const bytes = (source.size ?? 0) > most ? undefined : await firstBytes(source, most + 1);
  if (bytes && bytes.length <= most) return bytes;
  throw new DataError('LIMIT_EXCEEDED', `It is larger than the limit of ${most / 2 ** 20} MiB for ${what}.`);
}
