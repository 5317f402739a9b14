const SHORT_TEXT = 48;
const SHORT_COPY = 64;
/** Lets a loop store whole words without minding the last few bytes. */
const SLACK = 16;

/** A growing buffer. Hot loops call `reserve`, then write to `bytes` or `view` themselves and move `length`. */
export class ByteWriter {
  bytes: Buffer;
  view: DataView;
  length = 0;

  constructor(capacity = 1024) {
    this.bytes = Buffer.allocUnsafeSlow(capacity + SLACK);
    this.view = new DataView(this.bytes.buffer);
  }

  reserve(count: number): void {
    const needed = this.length + count + SLACK;
    if (needed <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(needed, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  text(text: string): void {
    this.reserve(text.length * 3);
    if (text.length <= SHORT_TEXT) {
      // A call into the runtime costs more than copying a short ASCII string here.
      const { bytes, length } = this;
      let seen = 0;
      for (let index = 0; index < text.length; index++) {
        const code = text.charCodeAt(index);
        bytes[length + index] = code;
        seen |= code;
      }
      if (seen < 0x80) {
        this.length += text.length;
        return;
      }
    }
    this.length += this.bytes.write(text, this.length);
  }

  put(source: Buffer, start = 0, end = source.length): void {
    this.reserve(end - start);
    const { bytes, length } = this;
    // A call into the runtime costs more than a short loop.
    if (end - start > SHORT_COPY) source.copy(bytes, length, start, end);
    else for (let from = start, to = length; from < end; ) bytes[to++] = source[from++];
    this.length += end - start;
  }

  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}
