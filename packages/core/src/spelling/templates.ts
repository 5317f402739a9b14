// How every cell of one stencil turns into plain text, as learnt from one cell and what it was read as.
import type { ByteWriter } from '../batch/byte-writer.ts';
import { isRealDate } from './plain.ts';
import { digitOffsets } from './stencils.ts';
import { fullYear } from './time-parts.ts';

const ZERO = 0x30;
const EXPONENT_OR_ADDRESS = /[\d.]e[+-]?\d|(\.\d+){3}/i;

export interface Template {
  /** Writes the plain form of the cell that starts here. If its digits make no value, it writes nothing and gives false. */
  write(bytes: Uint8Array, start: number, writer: ByteWriter): boolean;
}

/** Writes the first cell's plain form, for its digits to be overwritten. Gives where it starts. */
function writeModel(model: Uint8Array, writer: ByteWriter): number {
  writer.reserve(model.length);
  const { bytes, length } = writer;
  for (let offset = 0; offset < model.length; offset++) bytes[length + offset] = model[offset];
  writer.length += model.length;
  return length;
}

/** Copies the digits in order. A cell with no digits always gives the same text. */
export class DigitTemplate implements Template {
  readonly #model: Uint8Array;
  readonly #from: readonly number[];
  readonly #to: readonly number[];

  private constructor(model: Uint8Array, from: readonly number[], to: readonly number[]) {
    this.#model = model;
    this.#from = from;
    this.#to = to;
  }

  /** Null if the reading of such a cell depends on its digits: zeros that are dropped, an exponent, an IP address. */
  static of(cell: Uint8Array, plain: string): DigitTemplate | null {
    const model = Buffer.from(plain);
    const [from, to] = [digitOffsets(cell), digitOffsets(model)];
    if (from.length === 0) return new DigitTemplate(model, [], []);
    const text = Buffer.from(cell).toString('latin1');
    const keepsDigits = text.replace(/\D/g, '') === plain.replace(/\D/g, '');
    return keepsDigits && !EXPONENT_OR_ADDRESS.test(text) ? new DigitTemplate(model, from, to) : null;
  }

  write(bytes: Uint8Array, start: number, writer: ByteWriter): boolean {
    const first = writeModel(this.#model, writer);
    const from = this.#from;
    const to = this.#to;
    for (let digit = 0; digit < from.length; digit++) writer.bytes[first + to[digit]] = bytes[start + from[digit]];
    return true;
  }
}

const [YEAR, MONTH, DAY, HOUR, MINUTE, SECOND] = [0, 1, 2, 3, 4, 5];
const PARTS: Readonly<Record<string, number | undefined>> = {
  Y: YEAR,
  y: YEAR,
  m: MONTH,
  d: DAY,
  H: HOUR,
  I: HOUR,
  M: MINUTE,
  S: SECOND,
};
/** Where each part ends in an ISO datetime. */
const ISO_ENDS = [4, 7, 10, 13, 16, 19];
const CLOCK_START = 11;

interface DigitRun {
  readonly part: number;
  readonly from: number;
  readonly to: number;
}

/** Gives each run of digits to a part of the time. Names of months, and whatever else is no digit, stay as in the first cell. */
export class TimeTemplate implements Template {
  readonly #model: Uint8Array;
  readonly #runs: readonly DigitRun[];
  readonly #parts: Int32Array;
  readonly #hasShortYear: boolean;
  /** 0 or 12 for a 12-hour clock, and otherwise -1. */
  readonly #halfDay: number;
  /** How far the text of a time alone lies before that of a datetime. */
  readonly #shift: number;

  private constructor(iso: string, runs: readonly DigitRun[], codes: readonly string[]) {
    this.#model = Buffer.from(iso);
    this.#runs = runs;
    this.#shift = iso[2] === ':' ? CLOCK_START : 0;
    const whole = this.#shift > 0 ? `2000-01-01T${iso}` : iso;
    this.#parts = Int32Array.from(ISO_ENDS, (end, part) => Number(whole.slice(part === YEAR ? 0 : end - 2, end)));
    this.#hasShortYear = codes.includes('y');
    this.#halfDay = codes.includes('p') ? this.#parts[HOUR] - (this.#parts[HOUR] % 12) : -1;
  }

  /** Null unless the runs of digits are just the pattern's, and the ISO text has a place for each. */
  static of(cell: Uint8Array, pattern: string, iso: string): TimeTemplate | null {
    const codes = Array.from(pattern.matchAll(/%-?(.)/g), ([, code]) => code);
    const parts = codes.flatMap((code) => PARTS[code] ?? []);
    const digits = [...Buffer.from(cell).toString('latin1').matchAll(/\d+/g)];
    const hasRoom =
      iso[2] === ':' ? parts.every((part) => part >= HOUR) : parts.every((part) => ISO_ENDS[part] <= iso.length);
    // A full reading takes only one of two years, and no minutes without an hour.
    const isEachUsed =
      new Set(parts).size === parts.length && (parts.includes(HOUR) || parts.every((part) => part < HOUR));
    if (digits.length !== parts.length || !hasRoom || !isEachUsed) return null;
    if (/\d|%-?f|%-?[YymdHIMS]%-?[YymdHIMS]/.test(pattern)) return null;
    const runs = digits.map(({ 0: run, index }, place) => ({
      part: parts[place],
      from: index,
      to: index + run.length,
    }));
    return new TimeTemplate(iso, runs, codes);
  }

  /** Says whether the cell that starts here is a real time. */
  read(bytes: Uint8Array, start: number): boolean {
    const parts = this.#parts;
    const runs = this.#runs;
    for (let index = 0; index < runs.length; index++) {
      const { part, from, to } = runs[index];
      let number = 0;
      for (let at = start + from; at < start + to; at++) number = number * 10 + bytes[at] - ZERO;
      parts[part] = number;
    }
    if (this.#hasShortYear) parts[YEAR] = fullYear(parts[YEAR]);
    if (this.#halfDay >= 0) parts[HOUR] = parts[HOUR] > 12 ? 24 : (parts[HOUR] % 12) + this.#halfDay;
    return (
      isRealDate(parts[YEAR], parts[MONTH], parts[DAY]) && parts[HOUR] < 24 && parts[MINUTE] < 60 && parts[SECOND] < 60
    );
  }

  /** Of the time that was last read. */
  get hasDayEqualToMonth(): boolean {
    return this.#parts[DAY] === this.#parts[MONTH];
  }

  write(bytes: Uint8Array, start: number, writer: ByteWriter): boolean {
    if (!this.read(bytes, start)) return false;
    const first = writeModel(this.#model, writer) - this.#shift;
    const runs = this.#runs;
    for (let index = 0; index < runs.length; index++) {
      const { part } = runs[index];
      let rest = this.#parts[part];
      for (let at = first + ISO_ENDS[part], count = part === YEAR ? 4 : 2; count > 0; count--, rest = (rest / 10) | 0)
        writer.bytes[--at] = ZERO + (rest % 10);
    }
    return true;
  }
}
