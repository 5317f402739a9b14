import { ByteWriter } from '@decant/core';

const NOTHING = new DataView(new ArrayBuffer(8));
/** From this many bytes on, a call into the runtime is faster than a loop. */
const LONG_COPY = 256;

/**
 * A stretch of bytes, with at least three readable bytes after it. Whoever gives one out moves it on at the next call,
 * so that a row costs no allocation.
 */
export class Span {
  view: DataView = NOTHING;
  start = 0;
  end = 0;

  get length(): number {
    return this.end - this.start;
  }

  set(view: DataView, start: number, end: number): this {
    this.view = view;
    this.start = start;
    this.end = end;
    return this;
  }

  /** Takes a number off the front. */
  shiftNumber(): number {
    this.start += 8;
    return this.view.getFloat64(this.start - 8);
  }

  bytes(): Buffer {
    return Buffer.from(this.view.buffer, this.view.byteOffset + this.start, this.length);
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Up to four bytes, as a number that orders as they do. `at` is before `end`. */
export function wordAt(view: DataView, at: number, end: number): number {
  const word = view.getUint32(at);
  return end - at >= 4 ? word : (word & (-1 << (32 - (end - at) * 8))) >>> 0;
}

/** Orders two keys by their bytes. No key is the beginning of another. */
export function compareKeys(a: Span, b: Span): number {
  const length = Math.min(a.end - a.start, b.end - b.start);
  for (let at = 0; at < length; at += 4) {
    const left = wordAt(a.view, a.start + at, a.start + length);
    const right = wordAt(b.view, b.start + at, b.start + length);
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

export class SpanWriter extends ByteWriter {
  readonly #span = new Span();

  clear(): this {
    this.length = 0;
    return this;
  }

  /** All that has been written. */
  span(): Span {
    return this.#span.set(this.view, 0, this.length);
  }

  append({ view, start, end }: Span): this {
    this.copy(view, start, end);
    return this;
  }

  copy(from: DataView, start: number, end: number): void {
    const count = end - start;
    this.reserve(count);
    const { view, length } = this;
    if (count >= LONG_COPY) this.bytes.set(new Uint8Array(from.buffer, from.byteOffset + start, count), length);
    else for (let at = 0; at < count; at += 4) view.setInt32(length + at, from.getInt32(start + at, true), true);
    this.length += count;
  }

  /** Numbers from zero up order as their bytes do, so they can be keys. */
  number(value: number): this {
    this.reserve(8);
    this.view.setFloat64(this.length, value);
    this.length += 8;
    return this;
  }
}
