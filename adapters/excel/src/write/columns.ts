import {
  Decimal,
  DOUBLE_DIGITS,
  type Epoch,
  type Field,
  type FieldType,
  isNumeric,
  isTemporal,
  serialOfIso,
  textOf,
  type Value,
} from '@decant/core';
import { SHEET_LIMITS } from '../sheet/limits.ts';
import { BOOLEAN_FORMAT } from '../sheet/number-formats.ts';

/** A value as it waits to be written. Dates are still ISO text. */
export type Cell = string | number | boolean | null;

export const TEXT_FORMAT = '@';
export const GENERAL_FORMAT = 'General';
const TIME_FORMATS: Partial<Record<FieldType, string>> = {
  date: 'yyyy\\-mm\\-dd',
  time: 'hh:mm:ss',
  datetime: 'yyyy\\-mm\\-dd\\ hh:mm:ss',
  timestamp: 'yyyy\\-mm\\-dd\\ hh:mm:ss',
};
const [NARROWEST, WIDEST, PADDING] = [8, 60, 2];
const MOST_FIXED_PLACES = 6;

/** Excel keeps a double whole, but shows and edits only 15 digits of it. */
function holdsNumber(number: number, isFloat: boolean): boolean {
  const size = Math.abs(number);
  if (!(size === 0 || (size > 1e-307 && size < 1e308))) return false;
  if (isFloat || (size < 10 ** DOUBLE_DIGITS && Number.isInteger(number))) return true;
  return Number(number.toPrecision(DOUBLE_DIGITS)) === number && !(Number.isInteger(number) && size < 1e21);
}

/** One column of a sheet, and what its values have shown about how to write it. */
export class SheetColumn {
  readonly field: Field;
  /** The first value that a typed cell would change. The whole column is then text. */
  misfit: string | undefined;
  /** The index of the first row whose text is too long for a cell. */
  overlongRow: number | undefined;
  isEmpty = true;
  readonly #epoch: Epoch;
  readonly #kinds = new Set<'text' | 'other'>();
  #longest = 0;
  #hasFraction = false;

  constructor(field: Field, epoch: Epoch) {
    this.field = field;
    this.#epoch = epoch;
  }

  /** `firstRow` is how many rows came before these. */
  take(values: readonly Value[], firstRow: number): Cell[] {
    const { type } = this.field;
    const isTime = isTemporal(type);
    return values.map((value, row) => {
      if (value === null) return null;
      this.isEmpty = false;
      const text = textOf(value);
      // Unless the field holds only scalars, its values come as JSON text.
      if (type === 'json')
        this.#kinds.add(typeof value === 'string' && (this.field.scalars || value[0] === '"') ? 'text' : 'other');
      if (text.length > this.#longest) this.#longest = text.length;
      if (text.length > SHEET_LIMITS.characters) this.overlongRow ??= firstRow + row;
      if (typeof value === 'boolean') return value;
      if (typeof value === 'number') {
        const isFloat = type === 'float' || (type === 'json' && !Number.isInteger(value));
        if (!holdsNumber(value, isFloat)) this.misfit ??= text;
        return value;
      }
      if (typeof value === 'bigint' || value instanceof Decimal) this.misfit ??= text;
      if (isTime && serialOfIso(text, this.#epoch) === undefined) this.misfit ??= text;
      if (isTime) this.#hasFraction ||= /\.0*[1-9]/.test(text);
      return text;
    });
  }

  get mixesTextIn(): boolean {
    return this.field.type === 'json' && this.#kinds.has('text') && this.#kinds.size > 1;
  }

  /** The number format for its cells of text. Numbers and dates that became text are not marked as meant to be text. */
  get textFormat(): string {
    return isNumeric(this.field.type) || isTemporal(this.field.type) ? GENERAL_FORMAT : TEXT_FORMAT;
  }

  /** The number format for its other cells. */
  get format(): string {
    const { type, scale = 0 } = this.field;
    const time = TIME_FORMATS[type];
    if (time) return `${time}${this.#hasFraction ? '.000' : ''}${type === 'timestamp' ? '" UTC"' : ''}`;
    // Without this, LibreOffice saves them as 1 and 0.
    if (type === 'boolean') return BOOLEAN_FORMAT;
    // In the general format, twelve digits are shown with an exponent.
    if (type === 'integer') return '0';
    return type === 'decimal' && scale > 0 && scale <= MOST_FIXED_PLACES ? `0.${'0'.repeat(scale)}` : GENERAL_FORMAT;
  }

  get width(): number {
    const { name, type, scale = 0 } = this.field;
    const added =
      type === 'timestamp' ? ' UTC.00'.length : type === 'string' ? 0 : Math.min(scale, MOST_FIXED_PLACES) + 1;
    return Math.min(WIDEST, Math.max(NARROWEST, name.length + 1, this.#longest + added) + PADDING);
  }
}
