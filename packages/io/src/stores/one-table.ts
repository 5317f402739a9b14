import { type Connection, formatNamed, quote, RunError } from '@decant/core';
import { formatOfName, stemOf } from '../choose-format.ts';
import { readInput } from '../input/read-input.ts';
import { FormatTransaction } from '../output/format-transaction.ts';
import { openOutput } from '../output/open-output.ts';
import type { Place } from './place.ts';

function noSuchFile(): RunError {
  return new RunError('NOT_FOUND', 'There is no such file.');
}

/** A file that is one table. */
export function oneTableAt(place: Place): Connection {
  return {
    identity: place.identity,
    holdsMany: false,
    datasetNames: async () => [stemOf(place.name)],
    async has(dataset) {
      if (dataset === undefined) return (await place.input()) !== undefined;
      const reason = `The file is written as one table, which can't have the name ${quote(dataset)}.`;
      throw new RunError('INVALID_OPTION', reason, { hint: 'Leave out the # and what follows it.' });
    },
    async read(request) {
      const input = await place.input();
      if (!input) throw noSuchFile();
      return readInput(input, request);
    },
    takesGuess: (format) =>
      (format === undefined ? formatOfName(place.name) : formatNamed(format))?.ignoresSizes ?? false,
    begin: () => new FormatTransaction((request) => openOutput(place, request)),
    destroy: () => place.remove(),
  };
}
