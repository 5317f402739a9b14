import { damaged, unreadable } from '../refusals.ts';
import type { BiffRecord } from './records.ts';

const [WIDE, PHONETIC, RICH] = [1, 4, 8];
const ENCODINGS: Readonly<Record<number, string>> = {
  367: 'windows-1252',
  866: 'ibm866',
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
  1200: 'windows-1252',
  10000: 'macintosh',
  32768: 'macintosh',
  32769: 'windows-1252',
  65001: 'utf-8',
};

export type Decode = (bytes: Buffer) => string;

/** Before Excel 97, text was in the workbook's code page. */
export function decoderFor(codePage: number): Decode {
  try {
    const decoder = new TextDecoder(ENCODINGS[codePage] ?? `windows-${codePage}`);
    // Without `stream`, Node 20 takes windows-1252 for Latin-1.
    return (bytes) => decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw unreadable(`Its text is in code page ${codePage}`);
  }
}

/** Reads strings from a record and its continuations. `decode` is given for files older than Excel 97. */
export class StringReader {
  readonly #parts: readonly Buffer[];
  readonly #decode: Decode | undefined;
  #index = 0;
  #at: number;

  constructor({ data, continued }: BiffRecord, offset: number, decode: Decode | undefined) {
    this.#parts = [data, ...continued];
    this.#at = offset;
    this.#decode = decode;
  }

  get isDone(): boolean {
    return this.#index === this.#parts.length - 1 && this.#at >= this.#parts[this.#index].length;
  }

  /** `lengthBytes` is the size of the count that comes first. */
  read(lengthBytes: 1 | 2): string {
    let left = this.#integer(lengthBytes);
    if (this.#decode) return this.#decode(this.#take(left));
    if (left === 0 && this.isDone) return '';
    let flags = this.#integer(1);
    const runs = flags & RICH ? this.#integer(2) : 0;
    const phoneticBytes = flags & PHONETIC ? this.#integer(4) : 0;
    let text = '';
    while (left > 0) {
      // Each continuation says anew how wide its characters are.
      if (this.#room === 0) flags = this.#integer(1);
      const width = flags & WIDE ? 2 : 1;
      const count = Math.min(left, Math.ceil(this.#room / width));
      text += this.#take(count * width).toString(width === 2 ? 'utf16le' : 'latin1');
      left -= count;
    }
    this.#take(runs * 4 + phoneticBytes);
    return text;
  }

  get #room(): number {
    return this.#parts[this.#index].length - this.#at;
  }

  #integer(size: number): number {
    return this.#take(size).readUIntLE(0, size);
  }

  #take(count: number): Buffer {
    const pieces: Buffer[] = [];
    for (let left = count; left > 0; ) {
      if (this.#room <= 0) {
        if (++this.#index === this.#parts.length) throw damaged('it ends inside a string');
        this.#at = 0;
      }
      const piece = this.#parts[this.#index].subarray(this.#at, this.#at + left);
      pieces.push(piece);
      this.#at += piece.length;
      left -= piece.length;
    }
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  }
}
