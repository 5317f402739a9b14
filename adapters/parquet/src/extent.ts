import { type Column, type Field, fractionDigitsOf, TextColumn, textOf, withoutExponent } from '@decant/core';
import { secondsOf } from './ticks.ts';

/** Nanoseconds since 1970 fill 64 bits in 1677 and in 2262. */
const MOST_NANO_SECONDS = 9_223_372_035;
const DIGITS_THAT_FIT_INT64 = 18;

/** Numbers as digits with no exponent, keeping any trailing zeros that their source had. */
export function numeralsOf(column: Column): (string | null)[] {
  const values = column instanceof TextColumn ? column.as('string').values() : column.values();
  return values.map((value) => (value === null || value === '' ? null : withoutExponent(textOf(value))));
}

/** How much room the values of a column need. A Parquet file must say so before its first row. */
export class Extent {
  /** Digits before the point. */
  whole = 0;
  /** Digits after the point, in a number or in seconds. */
  scale = 0;
  fitsInt64 = true;
  fitsNanoseconds = true;
  /** There is a value that no digits or ticks can stand for, such as NaN or a leap second. */
  hasOddity = false;
  readonly #type: Field['type'];

  constructor({ type }: Field) {
    this.#type = type;
  }

  see(column: Column): void {
    const type = this.#type;
    if (type === 'integer' || type === 'decimal') {
      for (const numeral of numeralsOf(column)) if (numeral !== null) this.#seeNumber(numeral);
    } else if (type === 'time' || type === 'datetime' || type === 'timestamp') {
      for (const iso of column.values()) if (iso !== null) this.#seeTime(String(iso));
    }
  }

  #seeNumber(numeral: string): void {
    const point = numeral.indexOf('.');
    const whole = (point < 0 ? numeral.length : point) - (numeral[0] === '-' ? 1 : 0);
    this.hasOddity ||= numeral.endsWith('N') || numeral.endsWith('y');
    this.whole = Math.max(this.whole, /^-?0\./.test(numeral) ? 0 : whole);
    if (point >= 0) this.scale = Math.max(this.scale, numeral.length - point - 1);
    if (this.#type === 'integer' && whole > DIGITS_THAT_FIT_INT64) {
      this.fitsInt64 &&= BigInt.asIntN(64, BigInt(numeral)) === BigInt(numeral);
    }
  }

  #seeTime(iso: string): void {
    const seconds = secondsOf(iso);
    this.hasOddity ||= Number.isNaN(seconds);
    this.fitsNanoseconds &&= Math.abs(seconds) <= MOST_NANO_SECONDS;
    if (iso.includes('.')) this.scale = Math.max(this.scale, fractionDigitsOf(iso));
  }
}
