import type { ByteWriter } from './byte-writer.ts';

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;

export function digitCountOf(magnitude: number): number {
  let count = 1;
  for (let limit = 10; magnitude >= limit; limit *= 10) count++;
  return count;
}

/** Writes a safe integer's digits, the last `scale` of them after a point. */
export function writeDigits(writer: ByteWriter, magnitude: number, isNegative: boolean, scale: number): void {
  const count = Math.max(digitCountOf(magnitude), scale + 1);
  writer.reserve(count + 2);
  const { bytes } = writer;
  if (isNegative) bytes[writer.length++] = MINUS;
  writer.length += scale > 0 ? count + 1 : count;
  let at = writer.length;
  let rest = magnitude;
  for (let place = 1; place <= count; place++) {
    // Dividing a 32-bit integer is several times faster.
    const next = rest < 2 ** 31 ? ((rest | 0) / 10) | 0 : Math.floor(rest / 10);
    bytes[--at] = ZERO + (rest - next * 10);
    if (place === scale) bytes[--at] = POINT;
    rest = next;
  }
}

/** Writes a number below 2^31 as `count` digits, with zeros before it. The writer must have room. */
export function writePadded(writer: ByteWriter, number: number, count: number): void {
  const { bytes, length } = writer;
  let rest = number | 0;
  for (let at = length + count - 1; at >= length; at--) {
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - tens * 10;
    rest = tens;
  }
  writer.length += count;
}
