// A resource whose path is a list. The standard has the files concatenated, but publishers write each as a whole one:
// with a header, a byte order mark, gzip, or no last line feed.
import type { ByteSource } from '@decant/core';
import { byteRange, firstBytes, gunzipped, isGzip, openText } from '@decant/io';

const LINE_FEED = Buffer.from('\n');
const LONGEST_HEADER = 1 << 20;

/** Chunks that come only from the start, cut to a range. */
export function sourceOf(all: () => AsyncIterable<Buffer> | Iterable<Buffer>): ByteSource {
  return { chunks: (start, end) => byteRange(all(), start, end) };
}

/** The first lines, and the bytes that they take with their line ends. */
async function startOf(part: ByteSource, count: number): Promise<{ lines: string; length: number }> {
  const lines = (await firstBytes(part, LONGEST_HEADER)).toString('latin1').split(/(?<=\n|\r(?!\n))/, count);
  return { lines: lines.map((line) => line.replace(/\r?\n?$/, '')).join('\n'), length: lines.join('').length };
}

/** The parts one after another, as UTF-8, with the header only once. */
export async function joined(
  files: readonly ByteSource[],
  encoding: string | undefined,
  headerLines: number,
): Promise<ByteSource> {
  const parts: { text: ByteSource; skip: number }[] = [];
  let header: string | undefined;
  for (const file of files) {
    const text = await openText((await isGzip(file)) ? gunzipped(file) : file, encoding);
    const { lines, length } = await startOf(text, headerLines);
    parts.push({ text, skip: lines === header ? length : 0 });
    if (length > 0) header ??= lines;
  }
  return sourceOf(async function* () {
    let endsLine = true;
    for (const { text, skip } of parts) {
      if (!endsLine) yield LINE_FEED;
      endsLine = true;
      for await (const chunk of text.chunks(skip)) {
        if (chunk.length > 0) endsLine = chunk.at(-1) === LINE_FEED[0];
        yield chunk;
      }
    }
  });
}
