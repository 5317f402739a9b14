const NUMERAL = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
/** Any decimal of this many digits survives a trip through a double. */
export const DOUBLE_DIGITS = 15;

/** A number with more digits than a double holds. Arithmetic on it throws, so it is never rounded by accident. */
export class Decimal {
  readonly digits: string;

  constructor(digits: string) {
    if (!NUMERAL.test(digits)) throw new TypeError(`${JSON.stringify(digits)} is not a decimal number.`);
    this.digits = digits.replace(/^(-?)0+(?=\d)/, '$1');
    Object.freeze(this);
  }

  /** The nearest double. */
  toNumber(): number {
    return Number(this.digits);
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return this.digits;
  }

  [Symbol.toPrimitive](hint: string): string {
    if (hint === 'string') return this.digits;
    throw new TypeError(`Arithmetic would round ${this.digits}. Use its .digits, or .toNumber() to accept that.`);
  }
}

/** A number as ±0.digits × 10^point, with no zero at either end of the digits. Zero has no digits. */
export interface Numeral {
  readonly negative: boolean;
  readonly digits: string;
  readonly point: number;
}

export function parseNumeral(text: string): Numeral | undefined {
  const match = NUMERAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { negative: false, digits: '', point: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return { negative: sign === '-', digits: all.slice(first, end), point: whole.length - first + Number(exponent) };
}

/** Orders two finite numbers, given as text, exactly. */
export function compareNumerals(left: string, right: string): number {
  const a = parseNumeral(left);
  const b = parseNumeral(right);
  if (!a || !b) return Number(left) - Number(right);
  const signOf = ({ digits, negative }: Numeral): number => (digits === '' ? 0 : negative ? -1 : 1);
  if (signOf(a) !== signOf(b)) return signOf(a) - signOf(b);
  return signOf(a) * (a.point - b.point || (a.digits < b.digits ? -1 : a.digits > b.digits ? 1 : 0));
}

/** Whether the double nearest to this number prints as the same number. */
export function fitsDouble(text: string): boolean {
  const number = Number(text);
  const printed = String(number);
  return printed === text || (Number.isFinite(number) && compareNumerals(printed, text) === 0);
}

/** Writes a number without an exponent. */
export function withoutExponent(text: string): string {
  const numeral = /[eE]/.test(text) && parseNumeral(text);
  if (!numeral) return text;
  const { negative, digits, point } = numeral;
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point < 0 ? '0'.repeat(-point) + digits : digits.slice(point);
  return `${negative ? '-' : ''}${whole}${fraction && `.${fraction}`}`;
}

export function integerFrom(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) ? number + 0 : BigInt(digits);
}

export function decimalFrom(digits: string): number | Decimal {
  return fitsDouble(digits) ? Number(digits) : new Decimal(digits);
}
