import { DOUBLE_DIGITS, parseNumeral } from '@decant/core';

/** A double holds every whole number up to twice this, which leaves room for one more short number. */
const CARRY_AT = 2 ** 52;

/** Adds decimal numbers without rounding. */
export class ExactSum {
  /** Sums of short numbers without their points, by the number of digits after the point. */
  readonly #partials = new Float64Array(DOUBLE_DIGITS + 1);
  #units = 0n;
  #scale = 0;

  /** Adds `digits` / 10^`scale`, where there are at most 15 digits. */
  addShort(digits: number, scale: number): void {
    const partial = this.#partials[scale | 0] + digits;
    if (Math.abs(partial) < CARRY_AT) this.#partials[scale | 0] = partial;
    else {
      this.#partials[scale] = 0;
      this.#addUnits(BigInt(partial), scale);
    }
  }

  addNumeral(text: string): void {
    const { negative = false, digits = '', point = 0 } = parseNumeral(text) ?? {};
    this.#addUnits(BigInt(`${negative ? '-' : ''}0${digits}`), digits.length - point);
  }

  merge(other: ExactSum): void {
    this.addNumeral(other.toString());
  }

  toString(): string {
    this.#partials.forEach((partial, scale) => {
      if (partial !== 0) this.#addUnits(BigInt(partial), scale);
    });
    this.#partials.fill(0);
    const digits = String(this.#units < 0n ? -this.#units : this.#units).padStart(this.#scale + 1, '0');
    const point = digits.length - this.#scale;
    const fraction = digits.slice(point).replace(/0+$/, '');
    return `${this.#units < 0n ? '-' : ''}${digits.slice(0, point)}${fraction && `.${fraction}`}`;
  }

  #addUnits(units: bigint, scale: number): void {
    if (scale > this.#scale) {
      this.#units *= 10n ** BigInt(scale - this.#scale);
      this.#scale = scale;
    }
    this.#units += units * 10n ** BigInt(this.#scale - scale);
  }
}
