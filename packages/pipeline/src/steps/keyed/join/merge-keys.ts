import { NO_BYTES } from '../spill/entries.ts';
import { LastKey } from '../spill/last-key.ts';
import { Run } from '../spill/run.ts';
import { Sorter } from '../spill/sorter.ts';
import { compareKeys } from '../spill/span.ts';
import type { Workspace } from '../spill/workspace.ts';

/** Pairs the values of entries with equal keys. In what it gives, the left value is the key of the right one. */
export async function mergeKeys(left: Sorter, right: Sorter, space: Workspace): Promise<Sorter> {
  const pairs = new Sorter(space);
  const [nextLeft, nextRight] = [await left.sorted(), await right.sorted()];
  const lastKey = new LastKey();
  // The right values of one key, which may be too many for memory.
  let spool = space.spool();
  let matches = new Run(spool);
  for (let entry = nextLeft(), other = nextRight(); entry; entry = nextLeft()) {
    if (lastKey.moveTo(entry.key)) {
      if (matches.isSpooled) {
        space.free(spool);
        spool = space.spool();
        matches = new Run(spool);
      } else matches.clear();
      for (; other; other = nextRight()) {
        const order = compareKeys(other.key, entry.key);
        if (order > 0) break;
        if (order === 0) matches.add(NO_BYTES, other.value);
        if (space.tick(other)) await space.pause();
      }
    }
    const nextMatch = matches.cursor();
    for (let match = nextMatch(); match; match = nextMatch()) {
      pairs.add(entry.value, match.value);
      if (space.tick(match)) await space.pause();
    }
    if (space.tick(entry)) await space.pause();
  }
  space.free(spool);
  left.free();
  right.free();
  return pairs;
}
