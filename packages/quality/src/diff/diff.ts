import {
  type Control,
  checkCount,
  checkList,
  checkReshapeOptions,
  indexOfField,
  type Notice,
  namesOf,
  pairFields,
  type ReadOptions,
  type ReshapeOptions,
  reshaped,
  type SourceLike,
  type SourceStream,
  withSource,
} from '@decant/core';
import { Differences, type RowChange, type RowDifference } from './differences.ts';
import { Leftovers } from './leftovers.ts';
import { cancelRows, type DiffSide, Side } from './side.ts';

/**
 * The reading options and `exclude` apply to both datasets; to read them differently, pass streams. `rename` and `names`
 * apply to the first, as in the copy that made the second.
 */
export interface DiffOptions extends ReadOptions, ReshapeOptions, Control {
  /** The fields that identify a row. Without them, a changed row counts as one removed and one added. */
  key?: readonly string[];
  /** How many rows of each sort to list. The default is 100; the counts are always complete. */
  examples?: number;
}

/** What `diff` found. Added rows are those that only `b` has. */
export interface Diff {
  /** They have the same fields and the same rows. */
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
  { key = [], examples = 100, exclude = [], rename, names: style, ...control }: DiffOptions,
): Promise<Diff> {
  for (const input of [a, b]) await input.initialize(control);
  for (const name of exclude) indexOfField([...new Set(namesOf([...a.fields, ...b.fields]))], name);
  const excludedFrom = ({ fields }: SourceStream): string[] | undefined =>
    fields.length === 0 ? undefined : exclude.filter((name) => namesOf(fields).includes(name));
  const ofA = reshaped(a.fields, { exclude: excludedFrom(a), rename, names: style });
  const ofB = reshaped(b.fields, { exclude: excludedFrom(b) });
  const partners = pairFields(ofB.fields, ofA.fields);
  const shared = [...partners.keys()].filter((index) => partners[index] >= 0);
  const inA = shared.map((index) => ofA.indexes[index]);
  const inB = shared.map((index) => ofB.indexes[partners[index]]);
  const paired = new Set(partners);
  const names = shared.map((index) => ofA.fields[index].name);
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
  const sides = {
    a: await first.summary(namesOf(ofA.fields).filter((_, index) => partners[index] < 0)),
    b: await second.summary(namesOf(ofB.fields).filter((_, index) => !paired.has(index))),
  };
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
  const { key, examples, signal, onProgress, exclude, rename, names, ...reading } = options;
  checkReshapeOptions(options);
  checkList('key', key);
  checkCount('examples', examples);
  return withSource(a, reading, (first) =>
    withSource(b, reading, (second) =>
      compare(first, second, { key, examples, signal, onProgress, exclude, rename, names }),
    ),
  );
}
