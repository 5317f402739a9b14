import {
  DAY_SECONDS,
  type FieldType,
  fractionAt,
  isInCalendar,
  SHAPE,
  scanNumber,
  scanTime,
  secondsAt,
  TextBuffer,
  type TextColumn,
  TIME,
  withoutExponent,
} from '@decant/core';
import { UNIT_DIGITS } from '../units.ts';

/** Nanoseconds since 1970 fill 64 bits in 1677 and in 2262. */
const MOST_NANO_SECONDS = 9_223_372_035;
export const INT64_DIGITS = 18;

/** Whether the way that a type is stored depends on its values. */
export function hasExtent(type: FieldType): boolean {
  return type === 'integer' || type === 'decimal' || type === 'time' || type === 'datetime' || type === 'timestamp';
}

/** How much room the values of a column have needed so far. */
export class Extent {
  /** Digits before the point. */
  whole = 0;
  /** Digits after the point. For a time, they count only if there are more than microseconds have. */
  scale = 0;
  fitsInt64 = true;
  fitsNanoseconds = true;
  /** There is a value that no digits or ticks can stand for, such as NaN or an instant after the year 9999 in UTC. */
  hasOddity = false;

  /** Says whether the cells need more room than those before them. */
  see({ text, bounds, first, step, length, type }: TextColumn): boolean {
    const before = Object.values(this);
    const isNumber = type === 'integer' || type === 'decimal';
    for (let row = 0, at = first; row < length; row++, at += step) {
      if (bounds[at] === bounds[at + 1]) continue;
      if (isNumber) this.#seeNumber(text, bounds[at], bounds[at + 1], type === 'integer');
      else this.#seeTime(text.bytes, bounds[at], bounds[at + 1]);
    }
    return Object.values(this).some((now, index) => now !== before[index]);
  }

  #seeNumber({ bytes, view }: TextBuffer, start: number, end: number, isInteger: boolean): void {
    const shape = scanNumber(view, start, end);
    if (shape < 0) this.hasOddity = true;
    else if (shape & SHAPE.exponent) {
      const numeral = Buffer.from(withoutExponent(bytes.toString('latin1', start, end)));
      this.#seeNumber(new TextBuffer(Buffer.concat([numeral], numeral.length + 3)), 0, numeral.length, isInteger);
    } else {
      const whole = shape & SHAPE.wholeMask;
      this.whole = Math.max(this.whole, whole);
      this.scale = Math.max(this.scale, (shape >> SHAPE.scaleShift) & SHAPE.scaleMask);
      if (!isInteger || whole <= INT64_DIGITS) return;
      const integer = BigInt(bytes.toString('latin1', start, end));
      this.fitsInt64 &&= BigInt.asIntN(64, integer) === integer;
    }
  }

  #seeTime(bytes: Buffer, start: number, end: number): void {
    const shape = scanTime(bytes, start, end);
    const seconds = secondsAt(bytes, start, end);
    if (shape < 0 || !isInCalendar(seconds / DAY_SECONDS)) this.hasOddity = true;
    if (Math.abs(seconds) > MOST_NANO_SECONDS) this.fitsNanoseconds = false;
    let digits = shape >> TIME.fractionShift;
    if (digits <= UNIT_DIGITS.MICROS) return;
    for (let rest = fractionAt(bytes, start, end, digits); digits > 0 && rest % 10 === 0; rest /= 10) digits--;
    this.scale = Math.max(this.scale, digits);
  }
}
