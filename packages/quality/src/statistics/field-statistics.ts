import {
  acceptValue,
  type Column,
  type Field,
  type FieldType,
  isTemporal,
  type Value,
  ValueColumn,
} from '@decant/core';
import type { Probe } from '../probe.ts';
import { type CountedValue, Frequencies, type FrequenciesState } from '../sketches/frequencies.ts';
import { RUN_LENGTH, Run } from '../sketches/run.ts';
import type { Accumulator } from './accumulator.ts';
import { type Budget, budgetFor } from './budget.ts';
import { byStorageType, type TypedTexts } from './by-storage-type.ts';
import { Numbers } from './numbers.ts';
import { Others } from './others.ts';
import { type FieldSummary, STORAGE_TYPES, type StorageType } from './summary.ts';
import { Texts } from './texts.ts';
import { Times } from './times.ts';

/** How much a `FieldStatistics` keeps and lists. */
export interface StatisticsOptions extends Partial<Budget> {
  /** The summary lists every distinct value if there are no more than this. The default is 10. */
  distinctThreshold?: number;
}

export interface FieldState {
  readonly valueCount: number;
  readonly frequencies: FrequenciesState;
  readonly byType: readonly { readonly type: StorageType; readonly count: number; readonly state: unknown }[];
}

const TOP_VALUES = 10;
const MOST_WAITING = 1024;
const run = new Run();

/** Counts, extremes, spread and frequent values of one field, in bounded memory. */
export class FieldStatistics implements Probe<FieldSummary> {
  readonly field: Field;
  readonly #budget: Budget;
  readonly #distinctThreshold: number;
  readonly #frequencies: Frequencies;
  readonly #accumulators = new Map<StorageType, Accumulator>();
  readonly #counts: Partial<Record<StorageType, number>> = {};
  #valueCount = 0;
  #waiting: Value[] = [];
  #waitingPositions: number[] = [];

  /** Given only a name, it takes values of any type. */
  constructor(field: Field | string, { distinctThreshold = 10, ...budget }: StatisticsOptions = {}) {
    this.field = typeof field === 'string' ? { name: field, type: 'json' } : field;
    this.#budget = { ...budgetFor(1), ...budget };
    this.#distinctThreshold = distinctThreshold;
    this.#frequencies = new Frequencies(this.#budget.exactValues, this.#budget.precision);
  }

  probe(value: unknown, position = this.#valueCount + this.#waiting.length + 1): void {
    this.#waiting.push(acceptValue(value));
    if (this.#waitingPositions.push(position) === MOST_WAITING) this.#flush();
  }

  probeColumn(column: Column, positions: ArrayLike<number>): void {
    this.probeTexts(byStorageType(column, this.field.type), column.length, positions);
  }

  /** Takes a column of `length` cells that is already split by storage type. */
  probeTexts(texts: TypedTexts, length: number, positions: ArrayLike<number>): void {
    this.#flush();
    this.#valueCount += length;
    for (const [type, cells] of texts) {
      const accumulator = this.#accumulatorFor(type);
      const tag = STORAGE_TYPES.indexOf(type);
      for (let row = 0; row < cells.length; row += RUN_LENGTH) {
        run.load(cells, row, cells.holdsStrings, tag);
        accumulator.read(run, cells.text, tag);
        this.#frequencies.add(run, cells.text.view);
        this.#count(type, run.length);
        accumulator.add(run, cells.text, positions);
      }
    }
  }

  merge(other: FieldStatistics): void {
    this.mergeState(other.state());
  }

  /** What it has gathered, as data that can be cloned. It shares memory with this probe, so use it before probing more. */
  state(): FieldState {
    this.#flush();
    return {
      valueCount: this.#valueCount,
      frequencies: this.#frequencies.state(),
      byType: [...this.#accumulators].map(([type, each]) => ({
        type,
        count: this.#counts[type] ?? 0,
        state: each.state(),
      })),
    };
  }

  mergeState(later: FieldState): void {
    this.#flush();
    this.#valueCount += later.valueCount;
    this.#frequencies.merge(later.frequencies);
    for (const { type, count, state } of later.byType) {
      this.#accumulatorFor(type).merge(state);
      this.#count(type, count);
    }
  }

  /** `recordCount` is for records that may lack the field, so that fewer values were probed than there are records. */
  result(recordCount?: number): FieldSummary {
    this.#flush();
    const frequencies = this.#frequencies;
    const valueCount = this.#valueCount;
    const records = recordCount ?? valueCount;
    const types = STORAGE_TYPES.filter((type) => this.#counts[type]);
    const filled = types.reduce((sum, type) => sum + (this.#counts[type] ?? 0), 0);
    const nullCount = valueCount - filled;
    const distinctCount = Math.min(frequencies.distinctCount, frequencies.hasRepeats ? filled - 1 : filled);
    const listsAll = frequencies.isExact && distinctCount <= this.#distinctThreshold;
    const figuresOf = (type: StorageType): Partial<FieldSummary> =>
      this.#accumulatorFor(type).summary(frequencies, STORAGE_TYPES.indexOf(type));
    // Where types are mixed, the figures are those of the commonest.
    const [commonest] = [...types].sort((a, b) => (this.#counts[b] ?? 0) - (this.#counts[a] ?? 0));
    const hasFewerTexts = commonest !== 'string' && types.includes('string');
    return {
      name: this.field.name,
      type: this.field.type,
      valueCount,
      recordCount: records,
      valueRatio: records && valueCount / records,
      nullCount,
      nullRatio: valueCount && nullCount / valueCount,
      nullRecordRatio: records && nullCount / records,
      emptyCount: hasFewerTexts ? (figuresOf('string').emptyCount ?? 0) : 0,
      storageTypes: Object.fromEntries(types.map((type) => [type, this.#counts[type]])),
      uniqueStorageType: types.length === 1 ? types[0] : null,
      distinctCount,
      distinctExact: frequencies.isExact,
      distinctValues: listsAll ? frequencies.commonest(distinctCount).map((each) => this.#valueOf(each)) : null,
      topValues: frequencies.commonest(TOP_VALUES).map((each) => ({ value: this.#valueOf(each), count: each.count })),
      topValuesError: frequencies.undercount,
      min: null,
      max: null,
      mean: null,
      ...(commonest && figuresOf(commonest)),
    };
  }

  #valueOf({ text, tag, isCut }: CountedValue): Value {
    return isCut ? `${text.replace(/\ufffd$/, '')}…` : this.#accumulatorFor(STORAGE_TYPES[tag]).valueOf(text);
  }

  #count(type: StorageType, count: number): void {
    this.#counts[type] = (this.#counts[type] ?? 0) + count;
  }

  #flush(): void {
    if (this.#waiting.length === 0) return;
    const [values, positions] = [this.#waiting, this.#waitingPositions];
    this.#waiting = [];
    this.#waitingPositions = [];
    this.probeColumn(new ValueColumn(values), positions);
  }

  #accumulatorFor(type: StorageType): Accumulator {
    const accumulator = this.#accumulators.get(type) ?? newAccumulator(type, this.field.type, this.#budget);
    this.#accumulators.set(type, accumulator);
    return accumulator;
  }
}

function newAccumulator(type: StorageType, fieldType: FieldType, { sampleSize }: Budget): Accumulator {
  if (type === 'string') return new Texts();
  if (type === 'number') return new Numbers(fieldType, sampleSize);
  return isTemporal(type) ? new Times(type, sampleSize) : new Others(type);
}
