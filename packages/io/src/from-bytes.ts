import {
  AmbiguousDatasetError,
  checkCount,
  type ReadOptions,
  RunError,
  SourceStream,
  singleTableEndpoint,
} from '@decant/core';
import { stemOf } from './choose-format.ts';
import { byteRange, type Input } from './input/input.ts';
import { readInput } from './input/read-input.ts';
import { type ByteStream, StreamInput } from './input/stream-input.ts';

/** A file's content. A string is the text itself, and not a path. */
export type Bytes = Uint8Array | ArrayBuffer | string | Blob | ByteStream;

/** How to read bytes that have no location. */
export interface FromBytesOptions extends ReadOptions {
  /** A file name. Its extension suggests the format, and a target may take its stem. A `File` brings its own. */
  name?: string | undefined;
  /** Past this many bytes, as they come or once gunzipped, reading fails with `LIMIT_EXCEEDED`. By default, no limit. */
  maxBytes?: number;
}

async function* buffersOf(blob: Blob): AsyncGenerator<Buffer> {
  for await (const chunk of blob.stream()) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

function checkBytes(bytes: Bytes): void {
  // A Blob is known by its method, since frameworks bring their own.
  const isStreamOrBlob = Symbol.asyncIterator in Object(bytes) || typeof Object(bytes).stream === 'function';
  if (isStreamOrBlob || typeof bytes === 'string' || bytes instanceof ArrayBuffer || bytes instanceof Uint8Array)
    return;
  throw new RunError('INVALID_OPTION', 'fromBytes takes a Buffer, a string, a Blob or a readable stream.', {
    hint: 'Of a parsed upload, give its buffer or stream; of a fetch Request or Response, its body.',
  });
}

function inputOf(bytes: Bytes, name: string): Input {
  if (typeof bytes === 'string') return inputOf(Buffer.from(bytes), name);
  if (bytes instanceof ArrayBuffer) return inputOf(new Uint8Array(bytes), name);
  if (bytes instanceof Uint8Array) {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return { name, size: buffer.length, chunks: (start, end) => byteRange([buffer], start, end) };
  }
  if (Symbol.asyncIterator in bytes) return new StreamInput(name, () => bytes);
  // In Node 24, a Blob takes an infinite end for 0.
  const { size } = bytes;
  return { name, size, chunks: (start, end = size) => byteRange(buffersOf(bytes.slice(start, Math.min(end, size)))) };
}

/**
 * A source of a file's content, such as an upload. It can be read any number of times: a stream is spooled, until the
 * source is closed. Of a workbook with several sheets, the `dataset` option picks one.
 */
export function fromBytes(bytes: Bytes, { name: given, maxBytes, ...options }: FromBytesOptions = {}): SourceStream {
  checkBytes(bytes);
  checkCount('maxBytes', maxBytes);
  const name = given ?? (bytes instanceof File ? bytes.name : undefined);
  const input = inputOf(bytes, name ?? '');
  const label = name ?? 'bytes';
  const explain = (error: unknown): never => {
    if (!(error instanceof AmbiguousDatasetError)) throw error;
    throw new AmbiguousDatasetError(error.datasets, label, 'Name one with the dataset option.');
  };
  const endpoint = singleTableEndpoint(
    label,
    {
      datasetNames: async () => (name ? [stemOf(name)] : []),
      read: (request) => readInput(input, request, maxBytes).catch(explain),
    },
    () => (input instanceof StreamInput ? input.close() : undefined),
  );
  return new SourceStream(endpoint, options);
}
