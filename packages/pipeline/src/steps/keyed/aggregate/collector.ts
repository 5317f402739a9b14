import type { Column, Field } from '@decant/core';
import type { SpanWriter } from '../spill/span.ts';
import type { Workspace } from '../spill/workspace.ts';

/** Computes one field for groups that are numbered from 0. */
export interface Collector {
  /** The memory that it holds for its groups, beyond a few numbers each. */
  readonly bytes?: number;
  /** `groups` has each row's group, or a negative number for a row to pass over. All are below `groupCount`. */
  add(column: Column, groups: ArrayLike<number>, groupCount: number): void;
  /** Runs after the last `add`. */
  settle?(): Promise<void>;
  /** Writes a group's result as a cell. It is called for every group, in order. */
  write(out: SpanWriter, group: number): void;
}

/** One field of the result. */
export interface Measure {
  readonly field: Field;
  /** The field that it is computed from. */
  readonly from?: Field;
  collector(space: Workspace): Collector;
}
