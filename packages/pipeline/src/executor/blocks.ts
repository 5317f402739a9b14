// Cuts the protocol's bytes at its blank lines, without looking inside the rows.
import { isUtf8 } from 'node:buffer';
import { DataError, LIMITS, rowTooLong } from '@decant/core';

/** Whole lines of one block. Block 0 is the descriptor, and each blank line begins the next. */
export interface Piece {
  readonly block: number;
  readonly lines: Buffer;
}

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  let begunBytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      yield Buffer.concat([...begun, chunk.subarray(0, end)]);
      [begun, begunBytes] = [[], 0];
    }
    begun.push(chunk.subarray(end));
    begunBytes += chunk.length - end;
    if (begunBytes > LIMITS.rowBytes) throw rowTooLong({});
  }
  if (begunBytes > 0) yield Buffer.concat([...begun, Buffer.of(LINE_FEED)]);
}

export async function* piecesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  let block = 0;
  for await (const bytes of wholeLines(chunks)) {
    if (!isUtf8(bytes)) throw new DataError('BAD_ENCODING', 'A line is not valid UTF-8.');
    let start = 0;
    for (let at = 0; at < bytes.length; ) {
      const end = bytes.indexOf(LINE_FEED, at);
      if (end === at || (end === at + 1 && bytes[at] === CARRIAGE_RETURN)) {
        yield { block: block++, lines: bytes.subarray(start, at) };
        start = end + 1;
      }
      at = end + 1;
    }
    yield { block, lines: bytes.subarray(start) };
  }
}
