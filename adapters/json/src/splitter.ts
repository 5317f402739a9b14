import type { Piece, Splitter } from '@decant/io';
import type { Gathered } from './gathered.ts';
import { RecordGatherer } from './record-gatherer.ts';
import { Sequence, type Stretch } from './sequence.ts';

/** `names` are those seen so far, by any reading of the table. */
type Place = Stretch & { names: readonly string[] };

interface Records extends Piece<Place> {
  readonly gathered: Gathered;
}

export const recordSplitter: Splitter<Place, Records> = {
  name: 'json',
  async *split(text, from) {
    const names = new Set(from.names);
    const sequence = new Sequence(text, from, new RecordGatherer(names));
    for await (const gathered of sequence.batches())
      yield { gathered, rest: { ...from, ...sequence.rest, names: [...names] } };
  },
  arraysOf: ({ gathered: { bytes, keys, positions } }) => [bytes, positions, ...keys.map(({ bounds }) => bounds)],
};
