// Between fields and columns.
import { type ColumnNote, type Field, type FieldType, given } from '@decant/core';
import type { Dialect, NativeType, SqlColumn } from '../contracts.ts';

/** The types that a native one can stand in for. Text can for any. */
const STANDS_IN_FOR: Partial<Record<FieldType, FieldType>> = { decimal: 'integer', datetime: 'timestamp' };

function limitsOf({ type, precision, scale, maxLength }: NativeType, held: FieldType): Partial<Field> {
  return type === 'string' && held !== 'string' ? {} : { precision, scale, maxLength };
}

/** The column holds its values as their plain text, because the database's own type for them would lose some. */
export function isHeldAsText(dialect: Dialect, { type, field }: SqlColumn): boolean {
  return field.type !== 'string' && dialect.nativeType(type).type === 'string';
}

/** The column, with this type, for the values of a field. */
export function columnFor(dialect: Dialect, name: string, type: string, wanted: Field): SqlColumn {
  const { precision, scale, maxLength, inferred, ...traits } = wanted;
  const limits = limitsOf(dialect.nativeType(type), wanted.type);
  const isRoomy = limits.precision !== undefined && (inferred || limits.precision !== precision);
  return { name, type, isRoomy, field: given({ ...traits, ...limits, nativeType: type }) };
}

/** What has to be noted for `describedColumn` to give the field back. */
export function noteOf(dialect: Dialect, { name, type, field, isRoomy }: SqlColumn): ColumnNote {
  const native = dialect.nativeType(type);
  const { scalars, label, description, unit, analyticalType, spelling } = field;
  // A point is what every reader assumes, unless digits are grouped.
  const isUsual = Object.keys(spelling ?? {}).length === 1 && spelling?.decimalMark === '.';
  return given({
    type: native.type === field.type ? undefined : field.type,
    renamed: name === field.name ? undefined : ([field.name, name] as const),
    roomy: isRoomy || undefined,
    scalars,
    label,
    description,
    unit,
    analyticalType,
    missingValues: field.type === 'string' ? undefined : field.missingValues,
    spelling: isUsual && native.type === 'string' ? undefined : spelling,
  });
}

interface CatalogEntry extends Pick<Field, 'nullable' | 'primaryKey'> {
  readonly name: string;
  readonly type: string;
  readonly note: ColumnNote;
}

/** A column as a catalog lists it. One that may hold anything is a json field of scalars. */
export function describedColumn(dialect: Dialect, { name, type, note, nullable, primaryKey }: CatalogEntry): SqlColumn {
  const native = dialect.nativeType(type);
  const { renamed, roomy, type: noted, ...traits } = note;
  // The column may have been altered since the note was made.
  const noteHolds = native.type === undefined || native.type === 'string' || STANDS_IN_FOR[native.type] === noted;
  const held = (noteHolds ? noted : undefined) ?? native.type ?? 'json';
  const field: Field = given({
    ...traits,
    name: renamed?.[1] === name ? renamed[0] : name,
    type: held,
    ...limitsOf(native, held),
    nullable: nullable === false ? false : undefined,
    primaryKey: primaryKey || undefined,
    nativeType: type || undefined,
  });
  return { name, type, field, isRoomy: roomy };
}

/** A column's part in a key, as a field states it. */
export function keyPart(key: readonly string[], name: string): boolean | number {
  const place = key.indexOf(name) + 1;
  return place > 0 && (key.length === 1 || place);
}

/** Neither the column's type nor a note says what it holds. */
export function isUntyped(dialect: Dialect, { type, field }: SqlColumn): boolean {
  return dialect.nativeType(type).type === undefined && field.type === 'json' && !field.scalars;
}

/** Legal names for new columns, distinct from each other and from those that are `taken`. */
export function columnNames(dialect: Dialect, wanted: readonly string[], taken: readonly string[]): string[] {
  const used = new Set(taken.map(dialect.foldName));
  const reserved = new Set(wanted.map(dialect.foldName));
  return wanted.map((original) => {
    let name = dialect.columnName(original, '');
    const isFree = (): boolean =>
      !used.has(dialect.foldName(name)) && (name === original || !reserved.has(dialect.foldName(name)));
    for (let number = 2; !isFree(); number++) name = dialect.columnName(original, `_${number}`);
    used.add(dialect.foldName(name));
    return name;
  });
}
