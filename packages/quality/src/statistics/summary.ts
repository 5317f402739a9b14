import type { FieldType, Occurrences, Value } from '@decant/core';

/** What a value is at run time. Dates and times count as such only in a field of their type. */
export const STORAGE_TYPES = [
  'string',
  'number',
  'boolean',
  'date',
  'time',
  'datetime',
  'timestamp',
  'json',
  'binary',
] as const;
export type StorageType = (typeof STORAGE_TYPES)[number];

export interface ValueCount {
  readonly value: Value;
  readonly count: number;
}

/** The values from `from` up to, but not including, `to`. The last bin includes it. */
export interface Bin {
  readonly from: Value;
  readonly to: Value;
  /** It holds a long tail, and is wider than the others. */
  readonly isTail?: boolean;
  readonly count: number;
}

export type Quantiles = Readonly<Record<'p01' | 'p05' | 'p25' | 'p50' | 'p75' | 'p95' | 'p99', Value>>;

/** The values that lie more than three interquartile ranges outside the quartiles. */
export interface Outliers {
  readonly below: number;
  readonly above: number;
  readonly lowFence: Value;
  readonly highFence: Value;
}

export interface RangeSummary {
  readonly min: Value;
  readonly max: Value;
  readonly atMin?: Occurrences;
  readonly atMax?: Occurrences;
  readonly quantiles?: Quantiles;
  readonly histogram?: readonly Bin[];
  readonly outliers?: Outliers;
  /** False if the quantiles, the histogram and the outliers come from a sample. */
  readonly quantilesExact?: boolean;
}

export interface NumberSummary {
  /** Exact, unless the field is a float. */
  readonly sum?: Value;
  readonly mean: number | null;
  readonly deviation?: number | null;
  /** NaN and the infinities, which the other figures leave out. */
  readonly notFinite?: Occurrences;
}

export interface TextSummary {
  /** In characters. */
  readonly lengths?: { readonly min: number; readonly max: number; readonly mean: number };
  /** What the texts look like, the commonest first. */
  readonly textTypes?: readonly (Occurrences & { readonly type: string })[];
  /** Their commonest shapes: `9` is a digit, `A` a run of capitals and `a` a run of other letters. */
  readonly patterns?: readonly { readonly pattern: string; readonly count: number }[];
  readonly patternsExact?: boolean;
  /** Texts that start or end with white space. */
  readonly padded?: Occurrences;
  /** Texts such as N/A and unknown. */
  readonly markers?: readonly ValueCount[];
  /** The first few groups of texts that differ only by case. */
  readonly caseVariants?: readonly (readonly string[])[];
}

/** All that `FieldStatistics` has found. */
export interface FieldSummary extends RangeSummary, NumberSummary, TextSummary {
  readonly name: string;
  readonly type: FieldType;
  /** Values probed, nulls included. */
  readonly valueCount: number;
  readonly recordCount: number;
  readonly valueRatio: number;
  readonly nullCount: number;
  /** Of the values probed. */
  readonly nullRatio: number;
  readonly nullRecordRatio: number;
  /** Empty strings, which are not nulls. */
  readonly emptyCount: number;
  /** How many values of each type there are, nulls aside. */
  readonly storageTypes: Readonly<Partial<Record<StorageType, number>>>;
  readonly uniqueStorageType: StorageType | null;
  /** Null is not counted. */
  readonly distinctCount: number;
  readonly distinctExact: boolean;
  /** All of them, if there are no more than the `distinctThreshold`. */
  readonly distinctValues: readonly Value[] | null;
  /** The most frequent values. Unless `distinctExact`, each count may fall short by up to `topValuesError`. */
  readonly topValues: readonly ValueCount[];
  readonly topValuesError: number;
}
