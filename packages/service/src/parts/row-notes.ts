// What the command needs to know of each batch that a worker staged: where its rows came from, and which were bad.
import { type BadRow, Batch, isConsecutive, type Origin, range } from '@decant/core';

interface Note {
  readonly origin: Origin;
  readonly positions: number[] | { first: number; length: number };
  readonly badRows: readonly BadRow[];
}

export function noteOf({ origin, positions, badRows, length }: Batch): Uint8Array {
  const isRun = length > 0 && isConsecutive(positions);
  const note: Note = { origin, badRows, positions: isRun ? { first: positions[0], length } : Array.from(positions) };
  return Buffer.from(JSON.stringify(note));
}

/** The batch, without its columns. */
export function batchOf(bytes: Uint8Array): Batch {
  const { positions: at, ...rest }: Note = JSON.parse(new TextDecoder().decode(bytes));
  const positions = Array.isArray(at) ? at : range(at.first, at.first + at.length);
  return new Batch([], { ...rest, columns: [], positions });
}
