import { type ReadOptions, SourceStream, singleTableEndpoint } from '@decant/core';
import { stemOf } from './choose-format.ts';
import { byteRange, type Input } from './input/input.ts';
import { readInput } from './input/read-input.ts';
import { type ByteStream, StreamInput } from './input/stream-input.ts';

export type Bytes = Uint8Array | ArrayBuffer | string | Blob | ByteStream;

export interface FromBytesOptions extends ReadOptions {
  /** A file name. Its extension suggests the format, and a target may take its stem. A `File` brings its own. */
  name?: string;
}

async function* buffersOf(blob: Blob): AsyncGenerator<Buffer> {
  for await (const chunk of blob.stream()) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

function inputOf(bytes: Bytes, name: string): Input {
  if (typeof bytes === 'string') return inputOf(Buffer.from(bytes), name);
  if (bytes instanceof ArrayBuffer) return inputOf(new Uint8Array(bytes), name);
  if (bytes instanceof Uint8Array) {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return { name, size: buffer.length, chunks: (start, end) => byteRange([buffer], start, end) };
  }
  if (Symbol.asyncIterator in bytes) return new StreamInput(name, () => bytes);
  return { name, size: bytes.size, chunks: (start, end) => byteRange(buffersOf(bytes.slice(start, end))) };
}

/**
 * A source of a file's content, such as an upload. It can be read any number of times: a stream is spooled, until the
 * source is closed.
 */
export function fromBytes(bytes: Bytes, { name: given, ...options }: FromBytesOptions = {}): SourceStream {
  const name = given ?? (bytes instanceof File ? bytes.name : undefined);
  const input = inputOf(bytes, name ?? '');
  const endpoint = singleTableEndpoint(
    name ?? 'bytes',
    { datasetNames: async () => (name ? [stemOf(name)] : []), read: (request) => readInput(input, request) },
    () => (input instanceof StreamInput ? input.close() : undefined),
  );
  return new SourceStream(endpoint, options);
}
