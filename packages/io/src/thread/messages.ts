import type { MessagePort } from 'node:worker_threads';
import type { StoredFile } from '../input/input.ts';
import type { Piece, TextPlace } from '../input/splitter.ts';

/** Asks for the pieces of a file. The thread closes the port when it has let go of the file. */
export interface Order {
  readonly splitter: string;
  readonly file: Pick<StoredFile, 'path' | 'stats'>;
  readonly from: TextPlace;
  readonly port: MessagePort;
}

/** What the thread sends on an order's port: each piece, and null after the last. */
export type Answer = Piece | null;

/** What the thread hears on an order's port: a piece has been taken, or no more are wanted. */
export type Signal = 'taken' | 'stop';
