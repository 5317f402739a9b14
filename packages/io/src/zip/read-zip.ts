import { pipeline, Readable } from 'node:stream';
import { type ByteSource, DataError, DecantError, messageOf } from '@decant/core';
import type { Entry } from 'yauzl';
import { byteRange, CHUNK_BYTES } from '../input/input.ts';
import { type Seekable, seekable } from '../input/seekable.ts';

/** The files in a zip archive. It holds nothing open. */
export interface Zip {
  readonly names: readonly string[];
  /** Its content is checked against its size and checksum as it is read. */
  file(name: string): (ByteSource & { readonly unpackedSize: number }) | undefined;
}

const MOST_ENTRIES = 65_535;
const MOST_BYTES = 16 * 2 ** 30;
/** Tables pack to a tenth or so. Only a large archive that packs better than this is taken for a bomb. */
const MOST_RATIO = 200;
const HARMLESS_BYTES = 64 << 20;
const DEFLATED = 8;

function damaged(cause: unknown): unknown {
  if (cause instanceof DecantError) return cause;
  return new DataError('BAD_SYNTAX', `The zip archive is damaged or cut short (${messageOf(cause).split('. ')[0]}).`, {
    cause,
  });
}

async function readDirectory(source: Seekable): Promise<Entry[]> {
  const { default: yauzl } = await import('yauzl');
  let window = { start: 0, bytes: Buffer.alloc(0) as Buffer };
  // yauzl reads twice for each entry, and each reading of a remote file would be a request.
  async function bytesAt(start: number, end: number): Promise<Buffer> {
    if (start < window.start || end > window.start + window.bytes.length)
      window = { start, bytes: await source.read(start, Math.max(end, start + CHUNK_BYTES)) };
    if (end > window.start + window.bytes.length) throw new Error('its directory is incomplete');
    return window.bytes.subarray(start - window.start, end - window.start);
  }
  class Reader extends yauzl.RandomAccessReader {
    override read(into: Buffer, offset: number, length: number, at: number, done: (error: Error | null) => void): void {
      bytesAt(at, at + length)
        .then((bytes) => bytes.copy(into, offset))
        .then(() => done(null), done);
    }
  }
  const zip = await yauzl.fromRandomAccessReaderPromise(new Reader(), source.size, { autoClose: false });
  if (zip.entryCount > MOST_ENTRIES)
    throw new DataError('LIMIT_EXCEEDED', 'The zip archive has more than the limit of 65,535 files.');
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  return entries;
}

function checkSizes(entries: readonly Entry[], packedSize: number): void {
  const size = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  if (size <= Math.min(MOST_BYTES, Math.max(HARMLESS_BYTES, packedSize * MOST_RATIO))) return;
  const limit = size > MOST_BYTES ? '16 GiB' : `${MOST_RATIO} times its size`;
  throw new DataError('LIMIT_EXCEEDED', `The zip archive expands past the limit of ${limit}.`);
}

/** Inflates here and not in yauzl, whose 16 KB chunks are several times slower. */
async function* unpack(source: Seekable, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted())
    throw new DataError('BAD_SYNTAX', 'The zip archive is encrypted.', { hint: 'Save it without a password.' });
  const { crc32, createInflateRaw } = await import('node:zlib');
  let [size, checksum] = [0, 0];
  try {
    if (entry.compressionMethod !== 0 && entry.compressionMethod !== DEFLATED)
      throw new Error('its compression is not deflate');
    const header = await source.read(entry.relativeOffsetOfLocalHeader, entry.relativeOffsetOfLocalHeader + 30);
    const start = entry.relativeOffsetOfLocalHeader + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
    const packed = source.chunks(start, start + entry.compressedSize);
    const inflated = (): AsyncIterable<Buffer> =>
      pipeline(Readable.from(packed, { objectMode: false }), createInflateRaw({ chunkSize: CHUNK_BYTES }), () => {});
    for await (const chunk of entry.compressionMethod === DEFLATED ? inflated() : packed) {
      size += chunk.length;
      if (size > entry.uncompressedSize) break;
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (size !== entry.uncompressedSize || checksum !== entry.crc32)
      throw new Error(`${entry.fileName} fails its checksum`);
  } catch (error) {
    throw damaged(error);
  }
}

export async function openZip(input: ByteSource): Promise<Zip> {
  const source = await seekable(input);
  const entries = await readDirectory(source).catch((error) => Promise.reject(damaged(error)));
  checkSizes(entries, source.size);
  const files = new Map(entries.flatMap((entry) => (entry.fileName.endsWith('/') ? [] : [[entry.fileName, entry]])));
  return {
    names: [...files.keys()],
    file(name) {
      const entry = files.get(name);
      return (
        entry && {
          unpackedSize: entry.uncompressedSize,
          chunks: (start, end) => byteRange(unpack(source, entry), start, end),
        }
      );
    },
  };
}
