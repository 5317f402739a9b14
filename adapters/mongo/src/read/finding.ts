import { type Field, type FieldType, given, isNumeric, isTemporal } from '@decant/core';
import type { Kind, Profile } from './profile.ts';

/** A field of some documents, and how its values are stored. */
export interface Finding {
  readonly field: Field;
  readonly kinds: readonly Kind[];
  /** Its values are strings that spell the field's type. */
  readonly isText: boolean;
  readonly hasFarDate: boolean;
}

const NATIVE_PREFIX = 'BSON ';
const NUMBERS: readonly Kind[] = ['int', 'long', 'double', 'decimal'];
const STRINGS: readonly Kind[] = ['string', 'symbol', 'objectId', 'uuid'];
const SCALARS: readonly Kind[] = [...NUMBERS, ...STRINGS, 'bool', 'date', 'binData'];
const MILLISECOND_DIGITS = 3;

/** Whether a field's values come from MongoDB with their types. */
export function isFromBson({ nativeType }: Field): boolean {
  return nativeType?.startsWith(NATIVE_PREFIX) ?? false;
}

function allAmong(kinds: readonly Kind[], allowed: readonly Kind[]): boolean {
  return kinds.every((kind) => allowed.includes(kind));
}

function numberType({ kinds, hint, hasLongInteger }: Profile): FieldType {
  if (kinds.includes('decimal') || hint?.type === 'decimal') return 'decimal';
  if (!kinds.includes('double') && hint?.type !== 'float') return 'integer';
  return hasLongInteger ? 'decimal' : 'float';
}

function dateType({ hint, hasFarDate, hasTimeOfDay }: Profile): FieldType {
  if (hasFarDate) return 'string';
  return hint?.type === 'datetime' || (hint?.type === 'date' && !hasTimeOfDay) ? hint.type : 'timestamp';
}

function typeOf(profile: Profile): FieldType {
  const { kinds, hint } = profile;
  if (kinds.length === 0) return hint?.type ?? 'string';
  if (hint?.type === 'json' && !hint.isText) return 'json';
  if (allAmong(kinds, NUMBERS)) return numberType(profile);
  if (allAmong(kinds, STRINGS)) return 'string';
  if (kinds.length > 1) return 'json';
  if (kinds[0] === 'date') return dateType(profile);
  return kinds[0] === 'bool' ? 'boolean' : kinds[0] === 'binData' ? 'binary' : 'json';
}

/** MongoDB sets no limits, so sizes are the most that was seen. */
function sizeOf(type: FieldType, { kinds, wholeDigits, scale }: Profile, isText: boolean): Partial<Field> {
  if (kinds.length !== 1 || type === 'date') return {};
  if (isTemporal(type)) return { inferred: true, scale: isText ? scale : MILLISECOND_DIGITS };
  const isMeasured = isNumeric(type) && (isText || kinds[0] === 'decimal') && Number.isFinite(wholeDigits);
  return isMeasured ? { inferred: true, precision: Math.max(1, wholeDigits + scale), scale } : {};
}

export function findingFor(name: string, profile: Profile, rowCount: number): Finding {
  const { kinds, hint, hasFarDate } = profile;
  const isText = profile.stringsFitHint && allAmong(kinds, ['string']);
  const type = isText && hint ? hint.type : typeOf(profile);
  const isFull = profile.valueCount === rowCount;
  const mayBeScalars = hint?.type !== 'json' || hint.scalars === true;
  const field = given<Field>({
    name,
    type,
    nullable: isFull && hint?.nullable === false ? false : undefined,
    primaryKey: isFull ? hint?.primaryKey : undefined,
    ...sizeOf(type, profile, isText),
    scalars: (type === 'json' && mayBeScalars && allAmong(kinds, SCALARS)) || undefined,
    label: hint?.label,
    description: hint?.description,
    unit: hint?.unit,
    // Values that are stored as text are in plain form, whatever their source's was.
    spelling: isText || hint?.type !== type ? undefined : hint.spelling,
    analyticalType: hint?.analyticalType,
    nativeType: isText ? undefined : NATIVE_PREFIX + (kinds.join('|') || 'null'),
  });
  return { field, kinds, isText, hasFarDate };
}
