import { type ByteSource, Spool } from '@decant/core';
import { byteRange } from './input.ts';

/** Bytes of which any range can be read directly. */
export interface Seekable extends ByteSource {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

const copies = new WeakMap<ByteSource, { spool: Spool; bytes: Promise<ByteSource> }>();

async function spooled(source: ByteSource, spool: Spool): Promise<ByteSource> {
  const marks: { offset: number; reader: () => () => Buffer | undefined }[] = [];
  let size = 0;
  for await (const chunk of source.chunks()) {
    marks.push({ offset: size, reader: spool.mark() });
    spool.add(chunk);
    size += chunk.length;
  }
  function* from(next: () => Buffer | undefined): Generator<Buffer> {
    for (let chunk = next(); chunk; chunk = next()) yield chunk;
  }
  return {
    size,
    chunks(start = 0, end = size) {
      const mark = marks.findLast(({ offset }) => offset <= start);
      return mark ? byteRange(from(mark.reader()), start - mark.offset, end - mark.offset) : byteRange([]);
    },
  };
}

export function hasCopy(source: ByteSource): boolean {
  return copies.has(source);
}

/** Frees the temporary copy that `seekable` made of a source, if it made one. */
export function dropCopyOf(source: ByteSource): void {
  copies.get(source)?.spool.close();
  copies.delete(source);
}

/** For a format whose index is at its end. A pipe, a download or gzip is first copied to a temporary file. */
export async function seekable(source: ByteSource): Promise<Seekable> {
  if (source.size === undefined && !copies.has(source)) {
    const spool = new Spool();
    copies.set(source, { spool, bytes: spooled(source, spool) });
  }
  const direct = (await copies.get(source)?.bytes) ?? source;
  return {
    size: direct.size ?? 0,
    chunks: (start, end) => direct.chunks(start, end),
    async read(start, end) {
      const chunks: Buffer[] = [];
      for await (const chunk of direct.chunks(start, end)) chunks.push(chunk);
      return Buffer.concat(chunks);
    },
  };
}
