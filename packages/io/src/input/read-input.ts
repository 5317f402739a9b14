import { type ByteSource, type ReadRequest, RunError, type Table } from '@decant/core';
import { formatToRead } from '../choose-format.ts';
import { tableInFormat } from '../table-in-format.ts';
import { gunzipped, isGzip } from './gunzip.ts';
import { atMost, type FileBytes, type Input } from './input.ts';
import { dropCopyOf, hasCopy } from './seekable.ts';

/** Closing the table frees any copy that its format needed of the bytes. */
async function tableIn(input: Input, source: ByteSource, request: ReadRequest): Promise<Table> {
  try {
    const format = await formatToRead(input, source, request.format);
    const table = tableInFormat(await format.read(source, request), format.name);
    // The core keeps a table that has nothing to close, with what it has learnt.
    if (!hasCopy(source)) return table;
    return {
      ...table,
      async close() {
        dropCopyOf(source);
        await table.close?.();
      },
    };
  } catch (error) {
    dropCopyOf(source);
    throw error;
  }
}

/** Opens bytes as a table: it unpacks gzip, picks the format and keeps track of how far reading has come. */
export async function readInput(input: Input, request: ReadRequest, maxBytes?: number): Promise<Table> {
  if (request.query !== undefined) throw new RunError('UNSUPPORTED', 'Only a database can run a query.');
  let reached = 0;
  const onProgress = (offset: number): void => {
    reached = offset;
  };
  const watched: FileBytes = {
    file: input.file && { ...input.file, onProgress },
    size: input.size,
    charset: input.charset,
    async *chunks(start = 0, end?: number) {
      reached = start;
      for await (const chunk of input.chunks(start, end)) {
        reached += chunk.length;
        yield chunk;
      }
    },
  };
  const isCompressed = await isGzip(input);
  const limited = (bytes: ByteSource): ByteSource => (maxBytes === undefined ? bytes : atMost(bytes, maxBytes));
  const source = limited(isCompressed ? gunzipped(limited(watched)) : watched);
  const table = await tableIn(input, source, request);
  return {
    ...table,
    basis: input,
    // Every part of a compressed file would have to be unpacked from the start.
    partitions: isCompressed ? undefined : table.partitions,
    fractionRead: () => (input.size ? reached / input.size : undefined),
  };
}
