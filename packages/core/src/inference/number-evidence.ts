import type { DecimalMark, Field, Spelling } from '../field.ts';
import { groupMarkOf, isNotFinite, type SpeltNumber } from '../spelling/numbers.ts';
import { SHAPE } from '../spelling/plain.ts';
import { digitOffsets } from '../spelling/stencils.ts';
import { DigitTemplate } from '../spelling/templates.ts';
import { DOUBLE_DIGITS, fitsDouble, parseNumeral } from '../values/decimal.ts';
import { type Obstacle, type Repeater, Tally, type TallyState } from './tally.ts';

/** What a column's surroundings say about `1.234` and `1,234`. */
export interface Surroundings {
  /** Nothing suggests a locale that groups digits with a point. */
  readonly pointIsUsual: boolean;
  readonly commaDelimited: boolean;
}

const ZERO = 0x30;
const MARKS: readonly DecimalMark[] = ['.', ','];
const POINT_CURRENCIES = new Set(['$', 'US$', 'USD', '£', 'GBP', '¥', '₹']);
/** Proving that a long number is a double is slow. Past this many, the column is taken as decimal, which is always safe. */
const MOST_LONG_NUMBERS = 10_000;

export interface NumberState {
  readonly tallies: readonly TallyState[];
  readonly extents: Readonly<Record<DecimalMark, { whole: number; scale: number }>>;
  readonly groupMarks: Partial<Record<DecimalMark, string>>;
  readonly currency: string | undefined;
  readonly count: number;
  readonly longestBareInteger: number;
  readonly hasGroupEndingInZero: boolean;
  readonly hasNegative: boolean;
  readonly looksLikeFloats: boolean;
  readonly longNumbers: number;
  readonly allDoubles: boolean;
}

function readingsOf(number: SpeltNumber): DecimalMark[] {
  return MARKS.filter((mark) => number[mark] !== undefined);
}

function isAmbiguous(number: SpeltNumber): boolean {
  return number['.'] !== undefined && number[','] !== undefined && number['.'] !== number[','];
}

/** What the numbers of one column have shown so far. */
export class NumberEvidence {
  /** Values that read only with this decimal mark. */
  readonly #only = { '.': new Tally(), ',': new Tally() };
  /** Values such as 1.234 and 1,234, by the mark that they contain. */
  readonly #either = { '.': new Tally(), ',': new Tally() };
  readonly #doubts = { zeros: new Tally(), plus: new Tally(), exponent: new Tally(), code: new Tally() };
  readonly #extents = { '.': { whole: 0, scale: 0 }, ',': { whole: 0, scale: 0 } };
  readonly #groupMarks: Partial<Record<DecimalMark, string>> = {};
  readonly #otherCurrencies = new Tally();
  #currency: string | undefined;
  #count = 0;
  #longestBareInteger = -1;
  #hasGroupEndingInZero = false;
  #hasNegative = false;
  #looksLikeFloats = false;
  #longNumbers = 0;
  #allDoubles = true;

  /** Values that are numbers only if the user says so. */
  get codeCount(): number {
    return this.#doubts.zeros.count;
  }

  /** The decimal mark that some value can't do without. */
  get provenMark(): DecimalMark | undefined {
    const [points, commas] = MARKS.map((mark) => this.#only[mark].count);
    return points + commas === 0 ? undefined : points >= commas ? '.' : ',';
  }

  /** Takes a number with no exponent, by its shape. `certain` says that its point is known to be a decimal mark. */
  addPlain(shape: number, position: number, certain: boolean): void {
    const whole = shape & SHAPE.wholeMask;
    const scale = (shape >> SHAPE.scaleShift) & SHAPE.scaleMask;
    const extent = this.#extents['.'];
    if (whole > extent.whole) extent.whole = whole;
    if (!this.#hasNegative && shape & SHAPE.negative) this.#hasNegative = true;
    this.#count++;
    if (scale === 0) {
      if (whole > this.#longestBareInteger) this.#longestBareInteger = whole;
      return;
    }
    if (scale > extent.scale) extent.scale = scale;
    if (scale !== 3 || whole === 0 || whole > 3 || certain) this.#only['.'].add(position);
    else this.#either['.'].add(position);
  }

  /** Whether `checkDouble` still has anything to learn. */
  get checksDoubles(): boolean {
    return this.#allDoubles;
  }

  /** Takes the text of a number that has more digits than every double keeps. */
  checkDouble(plain: string): void {
    this.#allDoubles &&= ++this.#longNumbers <= MOST_LONG_NUMBERS && fitsDouble(plain);
  }

  /** Takes a double from a typed source. */
  addDouble(number: number, position: number): void {
    if (Number.isSafeInteger(number) && !Object.is(number, -0)) {
      this.addPlain(number === 0 ? 0 : String(Math.abs(number)).length, position, true);
      return;
    }
    this.#count++;
    this.#looksLikeFloats = true;
    this.#only['.'].add(position);
    // Measured only if something else makes the column decimal, and then a double may be any size.
    this.#extents['.'].whole = Number.POSITIVE_INFINITY;
  }

  addSpelt(number: SpeltNumber, text: string, position: number): void {
    this.#count++;
    this.#currency ??= number.currency;
    this.#hasGroupEndingInZero ||= isAmbiguous(number) && number.body.endsWith('0');
    for (const mark of readingsOf(number)) this.#measure(number, mark);
    for (const tally of this.#talliesOf(number)) tally.see(position, text);
  }

  /** For a cell that `addSpelt` has taken. Those of its stencil have its size, so they need only be counted. */
  repeaterFor(cell: Uint8Array, number: SpeltNumber): Repeater | null {
    const plains = readingsOf(number).map((mark) => number[mark] ?? '');
    const digits = digitOffsets(cell);
    const hasMoreToShow =
      (digits.length > DOUBLE_DIGITS && this.#allDoubles) || (plains[0][0] === '-' && !this.#hasNegative);
    if (hasMoreToShow || !plains.every((plain) => DigitTemplate.of(cell, plain))) return null;
    const tallies = this.#talliesOf(number);
    const groupEnd = isAmbiguous(number) ? digits[digits.length - 1] : -1;
    return (bytes, start, position) => {
      this.#count++;
      if (groupEnd >= 0 && bytes[start + groupEnd] === ZERO) this.#hasGroupEndingInZero = true;
      for (let index = 0; index < tallies.length; index++) tallies[index].add(position);
      return true;
    };
  }

  #talliesOf(number: SpeltNumber): Tally[] {
    const [mark, otherMark] = readingsOf(number);
    const tallies = otherMark ? [] : [this.#only[mark]];
    if (isAmbiguous(number)) tallies.push(this.#either[number.body.includes(',') ? ',' : '.']);
    if (number.doubt) tallies.push(this.#doubts[number.doubt]);
    if (number.currency && number.currency !== this.#currency) tallies.push(this.#otherCurrencies);
    return tallies;
  }

  #measure(number: SpeltNumber, mark: DecimalMark): void {
    const plain = number[mark] ?? '';
    const numeral = parseNumeral(plain);
    const hasExponent = /\d[eE]/.test(plain);
    this.#looksLikeFloats ||= hasExponent || isNotFinite(plain);
    if (!numeral) return;
    const extent = this.#extents[mark];
    const point = plain.indexOf('.');
    const writtenScale = point < 0 || hasExponent ? 0 : plain.length - point - 1;
    extent.whole = Math.max(extent.whole, numeral.point);
    extent.scale = Math.max(extent.scale, writtenScale, numeral.digits.length - numeral.point);
    this.#hasNegative ||= numeral.negative;
    this.#groupMarks[mark] ??= groupMarkOf(number, mark);
    if (numeral.digits.length > DOUBLE_DIGITS || Math.abs(numeral.point) > 300) this.checkDouble(plain);
  }

  state(): NumberState {
    return {
      tallies: this.#tallies,
      extents: this.#extents,
      groupMarks: this.#groupMarks,
      currency: this.#currency,
      count: this.#count,
      longestBareInteger: this.#longestBareInteger,
      hasGroupEndingInZero: this.#hasGroupEndingInZero,
      hasNegative: this.#hasNegative,
      looksLikeFloats: this.#looksLikeFloats,
      longNumbers: this.#longNumbers,
      allDoubles: this.#allDoubles,
    };
  }

  /** Which amounts are the odd ones depends on the currency that came first. */
  canMerge({ currency }: NumberState): boolean {
    return !currency || !this.#currency || currency === this.#currency;
  }

  merge(later: NumberState): void {
    for (const [index, tally] of this.#tallies.entries()) tally.merge(later.tallies[index]);
    for (const mark of MARKS) {
      const extent = this.#extents[mark];
      extent.whole = Math.max(extent.whole, later.extents[mark].whole);
      extent.scale = Math.max(extent.scale, later.extents[mark].scale);
      this.#groupMarks[mark] ??= later.groupMarks[mark];
    }
    this.#currency ??= later.currency;
    this.#count += later.count;
    this.#longestBareInteger = Math.max(this.#longestBareInteger, later.longestBareInteger);
    this.#hasGroupEndingInZero ||= later.hasGroupEndingInZero;
    this.#hasNegative ||= later.hasNegative;
    this.#looksLikeFloats ||= later.looksLikeFloats;
    this.#longNumbers += later.longNumbers;
    this.#allDoubles &&= later.allDoubles && this.#longNumbers <= MOST_LONG_NUMBERS;
  }

  get #tallies(): Tally[] {
    return [...[this.#only, this.#either, this.#doubts].flatMap(Object.values), this.#otherCurrencies];
  }

  /** The column's decimal mark, unless its values leave that open. */
  markIn({ pointIsUsual, commaDelimited }: Surroundings): DecimalMark | undefined {
    if (this.provenMark) return this.provenMark;
    const [points, commas] = MARKS.map((mark) => this.#either[mark].count);
    if (points + commas === 0 || (commas === 0 && pointIsUsual)) return '.';
    if (points > 0 || !pointIsUsual) return undefined;
    // 776 beside "6,710": a writer of decimals would have padded the one or trimmed the other.
    const onlyLargeOnesHaveCommas = this.#longestBareInteger >= 0 && this.#longestBareInteger <= 3;
    const isGrouped = commaDelimited && onlyLargeOnesHaveCommas && (this.#hasGroupEndingInZero || commas >= 10);
    return isGrouped || POINT_CURRENCIES.has(this.#currency ?? '') ? '.' : undefined;
  }

  obstacleIn(surroundings: Surroundings): Obstacle | undefined {
    const { zeros, plus, exponent, code } = this.#doubts;
    const pins = [this.typeWith('.')];
    if (zeros.count > 0) {
      return { values: zeros, because: 'leading zeros would be lost', pins, expected: zeros.count * 20 > this.#count };
    }
    const doubted = Tally.sum([plus, exponent, code]);
    const isCode =
      (plus.count > 0 && !this.#hasNegative) ||
      (exponent.count > 0 && !this.provenMark) ||
      doubted.count === this.#count;
    if (isCode)
      return { values: doubted, because: 'some values may be codes', pins, expected: doubted.count * 2 > this.#count };
    if (this.#otherCurrencies.count > 0) {
      return { values: this.#otherCurrencies, because: `not all amounts are in ${this.#currency}`, pins: [] };
    }
    const mark = this.markIn(surroundings);
    const values = mark ? this.#only[mark === '.' ? ',' : '.'] : Tally.sum(Object.values(this.#either));
    if (values.count === 0) return undefined;
    const because = mark ? 'it mixes decimal points and commas' : 'the decimal mark could be a point or a comma';
    return { values, because, pins: ['decimal:point', 'decimal:comma'] };
  }

  typeWith(mark: DecimalMark): 'integer' | 'decimal' | 'float' {
    if (this.#looksLikeFloats) return this.#allDoubles ? 'float' : 'decimal';
    return this.#extents[mark].scale > 0 ? 'decimal' : 'integer';
  }

  /** Size, unit and spelling of the column, read with this mark. */
  traitsWith(mark: DecimalMark): Partial<Field> {
    const { scale } = this.#extents[mark];
    const plainGroups = mark === ',' && this.#either['.'].count > 0;
    const whole = Math.max(this.#extents[mark].whole, this.#longestBareInteger, plainGroups ? 6 : 0);
    const groupMark = this.#groupMarks[mark] ?? (plainGroups ? '.' : undefined);
    const isSettled = this.provenMark || groupMark;
    const spelling: Spelling = { ...(isSettled && { decimalMark: mark }), ...(groupMark && { groupMark }) };
    const isSized = this.typeWith(mark) !== 'float' && Number.isFinite(whole);
    return {
      ...(isSized && { precision: Math.max(1, whole + scale), scale }),
      ...(this.#currency && { unit: this.#currency }),
      ...(isSettled && { spelling }),
    };
  }
}
