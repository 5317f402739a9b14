import { isUtf8 } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { type ByteSource, DataError, quote, RunError } from '@decant/core';
import { byteRange, type FileBytes, firstBytes } from './input.ts';

/** Text as valid UTF-8, without its byte order mark, whatever it was stored as. Offsets count those bytes. */
export interface TextSource extends FileBytes {
  readonly encoding: string;
  readonly byteOrderMark: boolean;
}

const MARKS = {
  'utf-8': Buffer.of(0xef, 0xbb, 0xbf),
  'utf-16le': Buffer.of(0xff, 0xfe),
  'utf-16be': Buffer.of(0xfe, 0xff),
};
const LINE_FEED = 0x0a;
const HINT = 'Name its encoding, as in --encoding windows-1252.';

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  } catch (cause) {
    throw new RunError('INVALID_OPTION', `${quote(encoding)} is not an encoding.`, {
      hint: 'Examples are utf-8, utf-16le, windows-1252, iso-8859-2, shift_jis, gbk and big5.',
      cause,
    });
  }
}

async function* transcoded(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = decoderFor(encoding);
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new DataError('BAD_ENCODING', `The text is not valid ${encoding}.`, { hint: HINT, cause });
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

/** The length of a buffer without any character that its end cuts through. */
function wholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if (byte >= 0xc0) return Math.clz32(~(byte << 24)) > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** Reads from the top again, because counting lines all along would slow every valid file. */
async function notUtf8(source: ByteSource, offset: number, bytes: Buffer): Promise<DataError> {
  let line = 1;
  for await (const chunk of source.chunks(0, offset)) {
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) line++;
  }
  line += bytes
    .toString('latin1')
    .split('\n')
    .findIndex((text) => !isUtf8(Buffer.from(text, 'latin1')));
  return new DataError('BAD_ENCODING', 'The text is not valid UTF-8.', { line, hint: HINT });
}

async function* validated(source: ByteSource, start: number, end: number): AsyncGenerator<Buffer> {
  let offset = start;
  let carried: Buffer = Buffer.alloc(0);
  for await (const chunk of source.chunks(start, end)) {
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const whole = bytes.subarray(0, wholeCharacters(bytes));
    if (!isUtf8(whole)) throw await notUtf8(source, offset, whole);
    carried = bytes.subarray(whole.length);
    offset += whole.length;
    yield whole;
  }
  // A range may end inside a character; the text itself may not.
  if (carried.length > 0 && offset + carried.length < end) throw await notUtf8(source, offset, carried);
}

/** Text is what its byte order mark says, or else what `encoding` says, or its server, or else UTF-8. */
export async function openText(source: FileBytes, encoding = source.charset ?? 'utf-8'): Promise<TextSource> {
  const start = await firstBytes(source, 4);
  const [marked, mark] = Object.entries(MARKS).find(([, bytes]) => bytes.equals(start.subarray(0, bytes.length))) ?? [];
  const name = decoderFor(marked ?? encoding).encoding;
  const skip = mark?.length ?? 0;
  if (name === 'utf-8' && !mark && start.includes(0)) {
    throw new DataError('BAD_ENCODING', 'It starts with NUL bytes, so it is not UTF-8 text.', {
      hint: 'If it is text, name its encoding, as in --encoding utf-16le.',
    });
  }
  return {
    encoding: name,
    file: name === 'utf-8' ? source.file : undefined,
    byteOrderMark: mark !== undefined,
    chunks: (from = 0, to = Number.POSITIVE_INFINITY) =>
      name === 'utf-8'
        ? validated(source, from + skip, to + skip)
        : byteRange(transcoded(source.chunks(skip), name), from, to),
  };
}
