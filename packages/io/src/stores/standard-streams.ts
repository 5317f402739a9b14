import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { type Connection, printable } from '@decant/core';
import { streamFormat } from '../choose-format.ts';
import { readInput } from '../input/read-input.ts';
import { StreamInput } from '../input/stream-input.ts';
import { FormatTransaction } from '../output/format-transaction.ts';
import { StreamOutput } from '../output/stream-output.ts';

const standardInput = new StreamInput('-', () => process.stdin);

/** Pipes and files get the bytes exactly, but a terminal would obey the control characters among them. */
function standardOutput(): Writable {
  if (!process.stdout.isTTY) return process.stdout;
  const decoder = new StringDecoder();
  return new Writable({
    write(bytes: Buffer, _, done) {
      process.stdout.write(printable(decoder.write(bytes).replaceAll('\r\n', '\n'), '\n\t'), done);
    },
  });
}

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
