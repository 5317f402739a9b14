import { RunError } from './errors.ts';
import { quote } from './wording.ts';

export const FIELD_TYPES = [
  'string',
  'integer',
  'decimal',
  'float',
  'boolean',
  'date',
  'time',
  'datetime',
  'timestamp',
  'json',
  'binary',
] as const;

/** What a field holds. A `datetime` has no zone, and a `timestamp` is an instant. */
export type FieldType = (typeof FIELD_TYPES)[number];
export type AnalyticalType = 'flag' | 'discrete' | 'range' | 'set' | 'typeless';
export type DateOrder = 'dmy' | 'mdy';
export type DecimalMark = '.' | ',';

/** How a field's values are, or were, written as text. */
export interface Spelling {
  readonly decimalMark?: DecimalMark;
  readonly groupMark?: string;
  /** Numbers may carry any text before and after them, such as a unit. */
  readonly affixes?: boolean;
  readonly order?: DateOrder;
  /** A strptime pattern, such as `%d/%m/%Y`. */
  readonly pattern?: string;
  /** Times with no zone are in UTC. */
  readonly utc?: boolean;
  readonly trueValues?: readonly string[];
  readonly falseValues?: readonly string[];
}

/** A column's name and type, and what else is known of it. A copy carries these as far as its target can hold them. */
export interface Field {
  readonly name: string;
  readonly type: FieldType;
  /** Only `false` forbids nulls. */
  readonly nullable?: boolean;
  /** Part of the primary key. A number gives the place in a composite key, from 1. */
  readonly primaryKey?: boolean | number;
  /** Digits in all, for integers and decimals. */
  readonly precision?: number;
  /** Digits after the point, for decimals and for the seconds of times. */
  readonly scale?: number;
  /** Characters, for strings. */
  readonly maxLength?: number;
  /** The type came from the values, so `precision` and `scale` are the most that was seen, not limits. */
  readonly inferred?: boolean;
  /** A json field that holds only a mix of text, numbers and booleans, which a store may keep as they are. */
  readonly scalars?: boolean;
  /** A name for people. */
  readonly label?: string;
  readonly description?: string;
  /** Such as a currency sign. */
  readonly unit?: string;
  /** How its values are to be analysed: as flags, categories, a range or sets. */
  readonly analyticalType?: AnalyticalType;
  /** Text that means null in this field. */
  readonly missingValues?: readonly string[];
  /** How its values are written as text. */
  readonly spelling?: Spelling;
  /** The store's own name for the type. */
  readonly nativeType?: string;
}

export function isNumeric(type: string): boolean {
  return type === 'integer' || type === 'decimal' || type === 'float';
}

export function isTemporal(type: string): boolean {
  return type === 'date' || type === 'time' || type === 'datetime' || type === 'timestamp';
}

export function namesOf(fields: readonly Field[]): string[] {
  return fields.map((field) => field.name);
}

export function primaryKeyOf(fields: readonly Field[]): string[] {
  const parts = fields.filter((field) => field.primaryKey);
  return namesOf(parts.sort((a, b) => Number(a.primaryKey) - Number(b.primaryKey)));
}

export function withPrimaryKey(fields: readonly Field[], key: readonly string[]): Field[] {
  for (const name of key) indexOfField(namesOf(fields), name);
  return fields.map(({ primaryKey: _, ...field }) => {
    const place = key.indexOf(field.name) + 1;
    return place ? { ...field, nullable: false, primaryKey: key.length === 1 || place } : field;
  });
}

/** A name as people would match it: without regard to case, or to spaces against underscores. */
export function looseName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, ' ');
}

const MOST_NAMES_LISTED = 30;

export function listNames(names: readonly string[]): string {
  const listed = names.slice(0, MOST_NAMES_LISTED).map(quote).join(', ');
  return names.length > MOST_NAMES_LISTED ? `${listed} and ${names.length - MOST_NAMES_LISTED} more` : listed;
}

function hintForUnknown(names: readonly string[], name: string): string {
  if (names.length === 0) return 'There are no fields at all.';
  const squeezed = (text: string): string => looseName(text).replace(/[ -]/g, '');
  const similar = names.find((other) => squeezed(other) === squeezed(name));
  if (similar !== undefined) return `Did you mean ${quote(similar)}?`;
  const inner = names.filter((other) => other.startsWith(`${name}.`));
  if (inner.length > 0) return `Did you mean ${listNames(inner)}?`;
  const outer = names.find((other) => name.startsWith(`${other}.`));
  const toOpen = outer === undefined ? '' : ` --expand makes fields of the keys inside ${quote(outer)}.`;
  return `The fields are ${listNames(names)}.${toOpen}`;
}

export function indexOfField(names: readonly string[], name: string, reason?: string): number {
  const index = names.indexOf(name);
  if (index >= 0) return index;
  throw new RunError('UNKNOWN_FIELD', reason ?? `There is no field ${quote(name)}.`, {
    hint: hintForUnknown(names, name),
  });
}

export function parseFieldType(text: string): FieldType {
  const type = FIELD_TYPES.find((known) => known === text);
  if (type) return type;
  throw new RunError('INVALID_OPTION', `${quote(String(text))} is not a type.`, {
    hint: `The types are ${FIELD_TYPES.join(', ')}.`,
  });
}

/** Refuses a list of fields that no table could have. */
export function checkFields(fields: readonly Field[]): readonly Field[] {
  const seen = new Set<string>();
  for (const { name, type } of fields) {
    parseFieldType(type);
    if (seen.has(name)) throw new RunError('INVALID_OPTION', `Two fields would be named ${quote(name)}.`);
    seen.add(name);
  }
  return fields;
}
