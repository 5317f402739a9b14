import {
  checkChoice,
  type Decimal,
  type FieldType,
  isNumeric,
  type JsonValue,
  RunError,
  type Value,
} from '@decant/core';
import type { Temporal } from 'temporal-polyfill';
import { ERROR_POLICIES, type ErrorPolicy } from '../graph/faults.ts';
import type { AnyRow } from '../graph/operator.ts';
import { checkOptionNames } from '../steps/check-options.ts';
import { FIXES, type NumberFix, type TextFix } from './fixes.ts';

type Fix<T> = ((value: T) => T | null) | (T extends string ? TextFix : T extends number ? NumberFix : never);
/** Dates, times and long numbers may be given as their text. */
type Literal<T> = T extends number ? number | bigint | string | Decimal : T extends string | boolean ? T : T | string;

/** How a phase finds, casts and checks a column. */
export interface ColumnOptions<T> {
  /** False lets the source lack it, in which case it is added, holding null or its default. */
  readonly required?: boolean;
  /** False makes a missing or blank value an error. */
  readonly null?: boolean;
  /** In place of null. */
  readonly default?: Literal<T>;
  /** Other names that the source may have for it. */
  readonly rename?: string | readonly string[];
  /** The only values that it may have. */
  readonly allowed?: readonly Literal<T>[];
  /** The least value that it may have. */
  readonly min?: Literal<T>;
  /** The greatest value that it may have. */
  readonly max?: Literal<T>;
  /** A regular expression for the whole value. */
  readonly pattern?: string;
  /** Applied in order to each value that isn't null, after it is cast and before it is checked. */
  readonly fix?: Fix<T> | readonly Fix<T>[];
  /** How the source spells it, as after the colon of `--type`: `dmy`, `%d.%m.%Y`, `comma`. */
  readonly format?: string;
  /** False leaves it out of the phase's output. */
  readonly save?: boolean;
  /** In place of the phase's. */
  readonly onError?: ErrorPolicy;
}

/** What `column.integer()` and the like give, for a phase. */
export interface ColumnDeclaration<T = unknown> {
  /** None for a custom column. */
  readonly type: FieldType | undefined;
  readonly cast?: (value: NonNullable<Value>) => unknown;
  readonly options: Omit<ColumnOptions<unknown>, 'fix'>;
  readonly fixes: readonly ((value: never) => unknown)[];
  /** Never set. What a step finds in it. */
  readonly value?: T;
}

export type Columns = Readonly<Record<string, ColumnDeclaration>>;

/** The row that a phase's steps get. Columns that it doesn't declare pass through, but have no type. */
export type RowOf<Declared extends Columns> = keyof Declared extends never
  ? AnyRow
  : { -readonly [Name in keyof Declared]: Declared[Name] extends ColumnDeclaration<infer T> ? T : never };

type NeverNull<T> = ColumnOptions<T> & ({ readonly null: false } | { readonly default: Literal<T> });

interface Declare<T> {
  (options: NeverNull<T>): ColumnDeclaration<T>;
  (options?: ColumnOptions<T>): ColumnDeclaration<T | null>;
}

const OPTIONS = [
  ...(['required', 'null', 'default', 'rename', 'allowed', 'min', 'max'] as const),
  ...(['pattern', 'fix', 'format', 'save', 'onError'] as const),
];

function fixOf(fix: unknown, type: FieldType | undefined): (value: never) => unknown {
  if (typeof fix === 'function') return fix as (value: never) => unknown;
  checkChoice('fix', String(fix), Object.keys(FIXES));
  const suits = type === undefined || (fix === 'abs' ? isNumeric(type) : type === 'string');
  if (!suits) throw new RunError('INVALID_OPTION', `The fix ${fix} is not for a column of type ${type}.`);
  return FIXES[fix as keyof typeof FIXES];
}

function declare<T>(type: FieldType | undefined, all: ColumnOptions<T> = {}): ColumnDeclaration<T> {
  checkOptionNames(all, OPTIONS);
  checkChoice('onError', all.onError, ERROR_POLICIES);
  const { fix = [], ...options } = all;
  return { type, options, fixes: [fix].flat().map((each) => fixOf(each, type)) };
}

function declaring<T>(type: FieldType): Declare<T> {
  return (options?: ColumnOptions<T>) => declare(type, options);
}

function custom<T>(cast: (value: NonNullable<Value>) => T, options: NeverNull<T>): ColumnDeclaration<T>;
function custom<T>(cast: (value: NonNullable<Value>) => T, options?: ColumnOptions<T>): ColumnDeclaration<T | null>;
function custom<T>(cast: (value: NonNullable<Value>) => T, options?: ColumnOptions<T>): ColumnDeclaration<T> {
  if (typeof cast !== 'function')
    throw new RunError('INVALID_OPTION', 'A custom column needs a function that casts a value.');
  return { ...declare(undefined, options), cast };
}

/** Declarations for a phase's columns. As everywhere, a number too long for a double is a bigint or a `Decimal`. */
export const column = {
  string: declaring<string>('string'),
  boolean: declaring<boolean>('boolean'),
  integer: declaring<number>('integer'),
  float: declaring<number>('float'),
  decimal: declaring<number>('decimal'),
  date: declaring<Temporal.PlainDate>('date'),
  time: declaring<Temporal.PlainTime>('time'),
  datetime: declaring<Temporal.PlainDateTime>('datetime'),
  timestamp: declaring<Temporal.Instant>('timestamp'),
  json: declaring<NonNullable<JsonValue>>('json'),
  /** Cast by a function of yours, which gets each value that isn't null, and throws if it is wrong. */
  custom,
};
