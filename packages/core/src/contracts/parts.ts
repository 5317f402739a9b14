// A load whose rows are staged by other processes, part by part, and published by one.
import type { JsonObject } from '../values/value.ts';
import type { Transaction } from './driver.ts';

export interface SharedStage {
  /**
   * What `Connection.beginPart` needs. It holds no secret. Adopting a part that widened a column replaces it, and the
   * parts after that one must then be staged again, with the new ticket.
   */
  readonly ticket: JsonObject;
  /** Makes a committed part's rows the stage's next, and gives the part's notes. */
  adopt(part: number): AsyncIterable<Uint8Array>;
}

/** Its commit publishes nothing. Of several for one ticket and part, the first to commit counts and the rest leave no trace. */
export interface PartTransaction extends Transaction {
  /** Keeps bytes with the rows, for whoever adopts them. */
  note(bytes: Uint8Array): void;
}
