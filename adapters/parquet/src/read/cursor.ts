import type { DataReader } from 'hyparquet';

/** A place in some bytes, as hyparquet's decoders take it. */
export function cursorAt(bytes: Buffer): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

export function endsEarly(): Error {
  return new Error('a page ends before its values do');
}
