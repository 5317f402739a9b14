import type { Batch, Value } from '@decant/core';

/** Reports that a row of the batch breaks a rule. `problem` is a sentence. */
export type Fail = (row: number, value: Value, problem: string) => void;

/** One thing that must be true of a table. */
export interface Rule {
  readonly rule: string;
  /** What it demands, as in `id is unique`. */
  readonly name: string;
  readonly fields: readonly string[];
  /** It remembers rows, so it should not see those that other rules set aside. */
  readonly remembers?: boolean;
  test?(batch: Batch, fail: Fail): void | Promise<void>;
  /** After every rule has tested a batch: its rows, and those of them that stay. */
  seeOutcome?(all: Batch, kept: Batch): Promise<void>;
  /** After the last batch: what is wrong with the table as a whole, if anything. */
  conclude?(rowCount: number): string | undefined;
  close?(): void;
}
