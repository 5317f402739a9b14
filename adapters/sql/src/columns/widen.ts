import { type Field, type FieldType, fitsDouble, isTemporal, parseNumeral, scanTimeText, TIME } from '@decant/core';
import type { Dialect, NativeType, SqlColumn, TableSize } from '../contracts.ts';
import { columnFor } from './column.ts';

const NOT_FINITE = /^(NaN|-?Infinity)$/;
const ANY = Number.POSITIVE_INFINITY;

/** The type that holds both a field's values and this one. Nothing if it is another kind of thing altogether. */
function typeWith({ type }: Field, text: string): FieldType | undefined {
  const numeral = parseNumeral(text);
  // A column of codes was taken for numbers while none of them began with a zero.
  if (type === 'integer' && /^[0+]\d+$/.test(text)) return 'string';
  if (type === 'integer') return numeral && (numeral.digits.length > numeral.point ? 'decimal' : 'integer');
  if (type === 'decimal') return numeral || NOT_FINITE.test(text) ? type : undefined;
  if (type === 'float') return NOT_FINITE.test(text) || (numeral && fitsDouble(text)) ? type : undefined;
  if (!isTemporal(type)) return type === 'boolean' ? undefined : type;
  const shape = scanTimeText(text);
  if (shape < 0) return undefined;
  const kind = shape & TIME.kindMask;
  if (type === 'date' && kind === TIME.datetime) return 'datetime';
  return kind === TIME[type as 'date' | 'time' | 'datetime' | 'timestamp'] ? type : undefined;
}

function wholeDigitsOf({ range, precision = ANY, scale = 0 }: NativeType): number {
  return range ? String(range[1]).length : precision - scale;
}

/** Whether one type holds all that another does. */
function covers(wide: NativeType, narrow: NativeType): boolean {
  if (wide.type === 'string') return narrow.type !== 'string' || (wide.maxLength ?? ANY) >= (narrow.maxLength ?? ANY);
  if (narrow.type === 'string' || wide.isSingle) return false;
  if (wide.range) return !!narrow.range && wide.range[0] <= narrow.range[0] && wide.range[1] >= narrow.range[1];
  const holdsWhole = wide.precision === undefined || wholeDigitsOf(wide) >= wholeDigitsOf(narrow);
  return holdsWhole && (wide.scale ?? ANY) >= (narrow.scale ?? 0);
}

/** The columns that hold all that this one does, and may hold the value too, the narrowest first. */
export function widerColumns(dialect: Dialect, column: SqlColumn, value: string, size: TableSize): SqlColumn[] {
  const { precision, maxLength, nativeType, ...field } = column.field;
  const type = typeWith(column.field, value);
  if (type === undefined) return [];
  const wanted: Field = { ...field, type, inferred: true };
  const narrow = dialect.nativeType(column.type);
  return [...(dialect.stepsFor?.(wanted) ?? []), ...dialect.typesFor(wanted, size)]
    .filter((wide) => covers(dialect.nativeType(wide), narrow))
    .map((wide) => ({
      ...columnFor(dialect, column.name, wide, wanted),
      collation: type === 'string' ? column.collation : undefined,
    }));
}

/** Whether the field allows values that a column of this type would not hold. */
export function mayOverflow(native: NativeType, { type, precision, scale = 0, maxLength }: Field): boolean {
  if (native.type === 'string') return (maxLength ?? 0) > (native.maxLength ?? ANY);
  if (scale > (native.scale ?? (native.range ? 0 : ANY))) return true;
  if (precision === undefined || type === 'float') return false;
  if (native.sureDigits) return precision > native.sureDigits;
  return native.range ? precision >= wholeDigitsOf(native) : precision - scale > wholeDigitsOf(native);
}
