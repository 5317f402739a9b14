import { packText } from '../batch/pack-text.ts';
import type { TextBuffer } from '../batch/text-buffer.ts';
import type { TextColumn } from '../batch/text-column.ts';
import { type Field, type FieldType, isNumeric, isTemporal } from '../field.ts';
import { isPlainBoolean, SHAPE, scanNumber, scanTime, TIME, TIME_TYPES } from '../spelling/plain.ts';
import { DOUBLE_DIGITS } from '../values/decimal.ts';

/** Whether text is already the plain form of a value of the type. */
export function isPlainCell(text: TextBuffer, start: number, end: number, type: FieldType): boolean {
  if (type === 'boolean') return isPlainBoolean(text.view, start, end);
  if (isTemporal(type)) {
    const shape = scanTime(text.bytes, start, end);
    return shape >= 0 && TIME_TYPES[shape & TIME.kindMask] === type;
  }
  const shape = isNumeric(type) ? scanNumber(text.view, start, end) : -1;
  if (shape < 0) return false;
  const isShort = !(shape & SHAPE.exponent) && end - start <= DOUBLE_DIGITS;
  return type === 'decimal' || (type === 'float' ? isShort : (shape & ~SHAPE.negative) <= SHAPE.wholeMask);
}

export function areAllPlain({ text, bounds, first, step, length }: TextColumn, type: FieldType): boolean {
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] !== bounds[at + 1] && !isPlainCell(text, bounds[at], bounds[at + 1], type)) return false;
  }
  return true;
}

/** Whether text in plain form means just that in this field, and not a null or a value in another spelling. */
export function readsPlainly({ type, spelling = {}, missingValues = [] }: Field): boolean {
  const { decimalMark, pattern, utc, trueValues, falseValues } = spelling;
  if ((isNumeric(type) && decimalMark !== '.') || pattern || utc || trueValues || falseValues) return false;
  return missingValues.every((marker) => marker === '' || !areAllPlain(packText([marker], 'untyped'), type));
}
