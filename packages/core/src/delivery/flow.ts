import type { Batch } from '../batch/batch.ts';
import type { SharedStage } from '../contracts/parts.ts';
import type { Field } from '../field.ts';
import type { Step } from '../steps/step.ts';
import type { SourceStream } from '../streams/source-stream.ts';
import type { Destination } from './destination.ts';
import type { LoadPlan } from './load.ts';

/** One source, through steps, into targets. */
export interface Flow {
  readonly source: SourceStream;
  /** For targets that name no dataset. By default the source's. */
  readonly name?: string;
  /** One of all the datasets of a store, so it is passed over if it has no fields and no target needs it. */
  readonly isOfStore?: boolean;
  readonly steps?: readonly Step[];
  readonly targets: readonly Destination[];
  /** With `deleteMissing`: all the keys that the source has, given the names of the targets' key fields. */
  readonly keys?: (names: readonly string[]) => AsyncIterable<Batch>;
  /** The sources that its own draws on, once that is initialized. */
  readonly upstream?: () => readonly SourceStream[];
  /**
   * Has other processes read the source, give it these fields and write it to the one target. It gives batches with no
   * columns, which say where each written row came from and which rows were bad.
   */
  readonly writeElsewhere?: (stage: SharedStage, fields: readonly Field[]) => AsyncIterable<Batch>;
}

export interface RowCounts {
  /** Always `rowsWritten + rowsRejected`. */
  readonly rowsRead: number;
  readonly rowsWritten: number;
  readonly rowsRejected: number;
}

/** What a copy did with one dataset. */
export interface FlowResult extends RowCounts {
  readonly source: string;
  /** None for a dataset of a whole store that was passed over, having no fields. */
  readonly targets: readonly string[];
  /** As they were written. */
  readonly fields: readonly Field[];
  /** Where an incremental copy began, unless it took every row. */
  readonly since?: { readonly field: string; readonly value: string };
  /** In a dry run. */
  readonly plans?: readonly LoadPlan[];
}
