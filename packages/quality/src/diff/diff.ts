import {
  type Control,
  checkCount,
  checkList,
  indexOfField,
  type Notice,
  pairFields,
  type ReadOptions,
  type SourceLike,
  type SourceStream,
  withSource,
} from '@decant/core';
import { Differences, type RowChange, type RowDifference } from './differences.ts';
import { Leftovers } from './leftovers.ts';
import { cancelRows, type DiffSide, Side } from './side.ts';

/** The reading options apply to both datasets. To read them differently, pass streams. */
export interface DiffOptions extends ReadOptions, Control {
  /** The fields that identify a row. Without them, a changed row counts as one removed and one added. */
  key?: readonly string[];
  /** How many rows of each sort to list. The default is 100; the counts are always complete. */
  examples?: number;
}

export interface Diff {
  readonly equal: boolean;
  readonly a: DiffSide;
  readonly b: DiffSide;
  readonly key: readonly string[];
  /** The fields that both have, each with the number of rows in which it changed. */
  readonly fields: readonly { readonly name: string; readonly changedCount: number }[];
  readonly unchangedCount: number;
  readonly addedCount: number;
  readonly removedCount: number;
  readonly changedCount: number;
  readonly added: readonly RowDifference[];
  readonly removed: readonly RowDifference[];
  readonly changed: readonly RowChange[];
  readonly notices: readonly Notice[];
}

async function compare(
  a: SourceStream,
  b: SourceStream,
  { key = [], examples = 100, ...control }: DiffOptions,
): Promise<Diff> {
  for (const input of [a, b]) await input.initialize(control);
  const partners = pairFields(b.fields, a.fields);
  const inA = [...partners.keys()].filter((index) => partners[index] >= 0);
  const inB = inA.map((index) => partners[index]);
  const names = inA.map((index) => a.fields[index].name);
  const keyIndexes = key.map((name) => indexOfField(names, name));
  const first = new Side(
    a,
    inA,
    inB.map((index) => b.fields[index]),
    control,
  );
  const second = new Side(
    b,
    inB,
    inA.map((index) => a.fields[index]),
    { signal: control.signal },
  );
  const leftovers = new Leftovers();
  const differences = new Differences(names, keyIndexes, examples);
  try {
    await cancelRows(first, second, leftovers, keyIndexes);
    differences.addAll(await leftovers.remaining());
  } finally {
    leftovers.close();
    await Promise.allSettled([first, second].map(({ batches }) => batches.return(undefined)));
  }
  const { counts, added, removed, changed, changesByField } = differences;
  const sides = { a: await first.summary(), b: await second.summary() };
  const noticesOf = ({ notices }: SourceStream, { dataset }: DiffSide): Notice[] =>
    notices.map((notice) => ({ ...notice, message: `${dataset}: ${notice.message}` }));
  return {
    equal: counts.added + counts.removed + counts.changed + sides.a.ownFields.length + sides.b.ownFields.length === 0,
    ...sides,
    key,
    fields: names.map((name, index) => ({ name, changedCount: changesByField[index] })),
    unchangedCount: first.rowCount - counts.removed - counts.changed,
    addedCount: counts.added,
    removedCount: counts.removed,
    changedCount: counts.changed,
    added,
    removed,
    changed,
    notices: [...noticesOf(a, sides.a), ...noticesOf(b, sides.b)],
  };
}

/** Whether two datasets hold the same values, whatever the order of their rows and fields; and if not, what differs. */
export async function diff(a: SourceLike, b: SourceLike, options: DiffOptions = {}): Promise<Diff> {
  const { key, examples, signal, onProgress, ...reading } = options;
  checkList('key', key);
  checkCount('examples', examples);
  return withSource(a, reading, (first) =>
    withSource(b, reading, (second) => compare(first, second, { key, examples, signal, onProgress })),
  );
}
