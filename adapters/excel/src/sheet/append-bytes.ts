import type { ByteWriter } from '@decant/core';

const SHORT = 64;

export function appendBytes(writer: ByteWriter, source: Buffer, start: number, end: number): void {
  writer.reserve(end - start);
  const { bytes, length } = writer;
  // A call into the runtime costs more than copying a short cell here.
  if (end - start > SHORT) source.copy(bytes, length, start, end);
  else for (let from = start, to = length; from < end; ) bytes[to++] = source[from++];
  writer.length += end - start;
}
