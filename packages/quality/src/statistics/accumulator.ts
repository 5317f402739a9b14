import type { TextBuffer, Value } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import type { Run } from '../sketches/run.ts';
import type { FieldSummary } from './summary.ts';

/** Gathers the figures for the values of one storage type. Every value reaches it as plain text. */
export interface Accumulator<State = unknown> {
  /** Hashes a run of values, before they are counted. `tag` marks them among the field's frequencies. */
  read(run: Run, text: TextBuffer, tag: number): void;
  /** Takes in the run that it has just read, which has its `entries` by now. */
  add(run: Run, text: TextBuffer, positions: ArrayLike<number>): void;
  /** What it has gathered, as data that can be cloned. */
  state(): State;
  merge(later: State): void;
  valueOf(text: string): Value;
  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary>;
}
