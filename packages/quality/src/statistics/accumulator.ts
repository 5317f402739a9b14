import type { TextColumn, Value } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import type { FieldSummary } from './summary.ts';

/** Gathers the figures for the values of one storage type. Every value reaches it as plain text. */
export interface Accumulator {
  /** Gives how many of the cells are not null. `tag` marks its values among the field's frequencies. */
  add(column: TextColumn, positions: ArrayLike<number>, frequencies: Frequencies, tag: number): number;
  merge(other: this): void;
  valueOf(text: string): Value;
  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary>;
}
