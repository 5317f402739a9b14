import type { TextColumn, Value } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import type { FieldSummary } from './summary.ts';

/** Gathers the figures for the values of one storage type. Every value reaches it as plain text. */
export interface Accumulator<State = unknown> {
  /** Gives how many of the cells are not null. `tag` marks its values among the field's frequencies. */
  add(column: TextColumn, positions: ArrayLike<number>, frequencies: Frequencies, tag: number): number;
  /** What it has gathered, as data that can be cloned. */
  state(): State;
  merge(later: State): void;
  valueOf(text: string): Value;
  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary>;
}
