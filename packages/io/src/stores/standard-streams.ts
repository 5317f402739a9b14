import type { Connection } from '@decant/core';
import { streamFormat } from '../choose-format.ts';
import { readInput } from '../input/read-input.ts';
import { StreamInput } from '../input/stream-input.ts';
import { FormatTransaction } from '../output/format-transaction.ts';
import { standardOutput } from '../output/standard-output.ts';
import { StreamOutput } from '../output/stream-output.ts';

const standardInput = new StreamInput('-', () => process.stdin);

/** `-`: standard input as a source, and standard output as a target. */
export const standardStreams: Connection = {
  identity: '-',
  holdsMany: false,
  datasetNames: async () => [],
  has: async () => false,
  read: (request) => readInput(standardInput, request),
  begin: () =>
    new FormatTransaction(async ({ format }) => ({
      format: streamFormat(format),
      output: new StreamOutput(standardOutput(), { end: false, mayBeAbandoned: true }),
    })),
  destroy: async () => {},
};
