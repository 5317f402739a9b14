import {
  digitCountOf,
  type FieldType,
  isNumeric,
  isTemporal,
  parseJson,
  parseNumeral,
  scanTime,
  TIME,
} from '@decant/core';
import type { Cells } from '../bson/column.ts';
import { DAY_MS, isOrdinaryDate } from '../bson/dates.ts';
import { BSON, int32At, int64At, isNull, isUuidAt, stringAt } from '../bson/elements.ts';
import { decimalText, shortDecimalScale } from '../bson/numbers.ts';
import type { Hint } from '../server/catalog.ts';

/** A BSON type, with UUIDs told apart from other binary data. */
export type Kind = keyof typeof BSON | 'uuid';

/** Not a BSON type, so it is free to stand for a UUID. */
const UUID = 254;
const KINDS: readonly (readonly [string, number])[] = [...Object.entries(BSON), ['uuid', UUID]];

function isJson(text: string): boolean {
  try {
    parseJson(text);
    return true;
  } catch {
    return false;
  }
}

/** What the values of one field have shown. */
export class Profile {
  readonly hint: Hint | undefined;
  valueCount = 0;
  hasTimeOfDay = false;
  /** A date outside the years 1 to 9999. */
  hasFarDate = false;
  /** An integer that a double can't hold. */
  hasLongInteger = false;
  /** Every string spells a value of the hinted type. */
  stringsFitHint: boolean;
  /** The most digits before and after the point. Infinite if some number has no such size. */
  wholeDigits = 0;
  scale = 0;
  readonly #seen = new Uint8Array(256);

  constructor(hint: Hint | undefined) {
    this.hint = hint;
    this.stringsFitHint = hint !== undefined && (hint.isText === true || hint.type === 'time');
  }

  get kinds(): Kind[] {
    return KINDS.filter(([, type]) => this.#seen[type]).map(([name]) => name as Kind);
  }

  observe({ bytes, types, starts }: Cells): void {
    for (let row = 0; row < types.length; row++) {
      const type = types[row];
      if (isNull(type)) continue;
      const at = starts[row];
      this.valueCount++;
      this.#seen[type === BSON.binData && isUuidAt(bytes, at) ? UUID : type] = 1;
      if (type === BSON.date) this.#observeDate(int64At(bytes, at));
      else if (type === BSON.decimal) this.#observeDecimal(bytes, at);
      else if (type === BSON.long) this.hasLongInteger ||= !Number.isSafeInteger(int64At(bytes, at));
      else if (type === BSON.string && this.stringsFitHint && this.hint) {
        this.stringsFitHint = this.#observeText(bytes, at, this.hint.type);
      }
    }
  }

  #observeDate(milliseconds: number): void {
    this.hasFarDate ||= !isOrdinaryDate(milliseconds);
    this.hasTimeOfDay ||= !Number.isInteger(milliseconds / DAY_MS);
  }

  #observeDecimal(bytes: Buffer, at: number): void {
    const scale = shortDecimalScale(bytes, at);
    if (scale < 0) this.#observeDigits(decimalText(bytes, at));
    else this.#observeSize(digitCountOf(int64At(bytes, at)) - scale, scale);
  }

  #observeDigits(text: string): void {
    const numeral = parseNumeral(text);
    if (numeral) this.#observeSize(numeral.point, numeral.digits.length - numeral.point);
    else this.wholeDigits = Number.POSITIVE_INFINITY;
  }

  #observeSize(wholeDigits: number, scale: number): void {
    if (wholeDigits > this.wholeDigits) this.wholeDigits = wholeDigits;
    if (scale > this.scale) this.scale = scale;
  }

  /** Says whether a string is in the plain form of a type. */
  #observeText(bytes: Buffer, at: number, type: FieldType): boolean {
    if (isTemporal(type)) {
      const shape = scanTime(bytes, at + 4, at + 3 + int32At(bytes, at));
      this.#observeSize(0, shape >> TIME.fractionShift);
      return shape >= 0 && (shape & TIME.kindMask) === TIME[type as keyof typeof TIME];
    }
    const text = stringAt(bytes, at);
    if (!isNumeric(type)) return type === 'json' && !/[\r\n]/.test(text) && isJson(text);
    this.#observeDigits(text);
    if (type === 'integer') return /^-?(0|[1-9]\d*)$/.test(text);
    return /^(-?((0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|Infinity)|NaN)$/.test(text);
  }
}
