import { type Field, isTemporal } from '../field.ts';
import { parseNumeral } from '../values/decimal.ts';
import { textOf } from '../values/text.ts';
import { fractionDigitsOf } from '../values/time.ts';
import type { Value } from '../values/value.ts';
import { counted } from '../wording.ts';
import type { Misfit } from './read-text.ts';

type Check = (value: Value) => Misfit | undefined;

const REQUIRED: Misfit = { problem: 'A value is required.' };

function tooMuch(problem: string): Misfit {
  return { problem, hint: 'In a database, --evolve widens the column.' };
}

function sizeCheckFor(field: Field, from: Field | undefined): ((text: string) => Misfit | undefined) | undefined {
  const { type, precision, maxLength } = field;
  const scale = field.scale ?? (precision === undefined ? undefined : 0);
  const isWithin = (seen: number | undefined, limit: number): boolean => seen !== undefined && seen <= limit;
  if (type === 'string' && maxLength !== undefined && !isWithin(from?.maxLength, maxLength)) {
    const misfit = tooMuch(`is longer than the ${counted(maxLength, 'character')} that the field holds`);
    return (text) => (text.length > maxLength && [...text].length > maxLength ? misfit : undefined);
  }
  if (scale === undefined) return undefined;
  const rounded = tooMuch(`would be rounded to ${counted(scale, 'digit')} after the point`);
  if (isTemporal(type) && !isWithin(from?.scale, scale)) {
    return (text) => (fractionDigitsOf(text) > scale ? rounded : undefined);
  }
  if (type !== 'integer' && type !== 'decimal') return undefined;
  const whole = (precision ?? Number.POSITIVE_INFINITY) - scale;
  if (
    from?.precision !== undefined &&
    isWithin(from.scale ?? 0, scale) &&
    from.precision - (from.scale ?? 0) <= whole
  ) {
    return undefined;
  }
  const tooLarge = tooMuch(`has more than the ${counted(whole, 'digit')} before the point that the field holds`);
  return (text) => {
    const numeral = parseNumeral(text);
    if (!numeral?.digits) return undefined;
    return numeral.point > whole ? tooLarge : numeral.digits.length - numeral.point > scale ? rounded : undefined;
  };
}

/** Checks nullability, length, precision and scale. Gives nothing if values that come `from` that field can't fail. */
export function limitCheckFor(field: Field, from?: Field): Check | undefined {
  const isRequired = field.nullable === false && from?.nullable !== false;
  const checkSize = field.inferred ? undefined : sizeCheckFor(field, from?.type === field.type ? from : undefined);
  if (!isRequired && !checkSize) return undefined;
  return (value) => (value === null ? (isRequired ? REQUIRED : undefined) : checkSize?.(textOf(value)));
}
