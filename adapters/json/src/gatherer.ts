import type { BadRow } from '@decant/core';
import type { Tokens } from './tokens.ts';

/** Gathers the items of a sequence into batches. An item may be cut off by the end of a window, so it takes two steps. */
export interface Gatherer<T> {
  readonly isFull: boolean;
  /** Checks the item that starts here, and changes no bytes. Gives the offset after it, or FAILED. */
  scan(tokens: Tokens, start: number): number;
  /** Takes the item that was just scanned, or gives the reason why it is a bad row. */
  keep(tokens: Tokens, start: number, end: number): string | undefined;
  flush(tokens: Tokens, positions: number[], badRows: BadRow[]): T;
}
