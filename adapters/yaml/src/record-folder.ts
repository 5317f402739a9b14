// A folder that is one table, with a file for each record.
import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import {
  type Connection,
  DataError,
  inDataset,
  type JsonObject,
  parseJson,
  quote,
  type RawBatch,
  type ReadRequest,
  RecordCollector,
  RunError,
  type Table,
} from '@decant/core';
import { filePlace, isSameFile, openText, realPathOf, unlessMissing } from '@decant/io';
import { restoreIfInterrupted } from './folder-swap.ts';
import { textKeysOf, YamlParser } from './parse.ts';
import { piecesOf } from './pieces.ts';
import { listFolder } from './record-files.ts';
import { RecordTransaction } from './record-transaction.ts';

async function readRecord(path: string, request: ReadRequest): Promise<JsonObject> {
  try {
    const input = await (await filePlace(path)).input();
    if (!input) throw new RunError('CHANGED_MEANWHILE', 'The file was removed while its folder was being read.');
    for await (const piece of piecesOf(await openText(input, request.encoding))) {
      const [record = '{}', ...others] = new YamlParser(textKeysOf(request)).parse(piece);
      if (record[0] !== '{' || others.length > 0) break;
      return parseJson(record) as JsonObject;
    }
    throw new DataError('BAD_ROW', 'The file is not one mapping, so it is not a record.');
  } catch (error) {
    throw inDataset(error, path);
  }
}

async function readRecords(folder: string, request: ReadRequest): Promise<Table> {
  const { query, dataset } = request;
  if (query !== undefined) throw new RunError('UNSUPPORTED', 'Only a database can run a query.');
  checkUnnamed(dataset);
  const before = await stat(folder).catch(unlessMissing);
  const listing = await listFolder(folder);
  if (!listing) throw new RunError('NOT_FOUND', 'There is no such folder.');
  return {
    facts: { format: 'yaml-dir' },
    // Parsing is slow, and files may change between two readings.
    isOneShot: true,
    async *batches(): AsyncGenerator<RawBatch> {
      const collector = new RecordCollector();
      for (const name of listing.records) {
        if (collector.add(await readRecord(join(folder, name), request))) yield collector.flush();
      }
      if (!isSameFile(before, await stat(folder).catch(unlessMissing))) {
        throw new RunError('CHANGED_MEANWHILE', 'The folder changed while it was being read.', { hint: 'Run again.' });
      }
      yield collector.flush();
    },
  };
}

function checkUnnamed(dataset: string | undefined): void {
  if (dataset === undefined) return;
  throw new RunError('INVALID_OPTION', `The folder is one table, which can't have the name ${quote(dataset)}.`, {
    hint: 'Leave out the # and what follows it.',
  });
}

export async function connectToRecords(path: string): Promise<Connection> {
  const folder = await realPathOf(path);
  await restoreIfInterrupted(folder);
  return {
    identity: folder,
    holdsMany: false,
    datasetNames: async () => [basename(folder)],
    async has(dataset) {
      checkUnnamed(dataset);
      return ((await listFolder(folder))?.records.length ?? 0) > 0;
    },
    read: (request) => readRecords(folder, request),
    begin: () => new RecordTransaction(folder),
    destroy: () => Promise.reject(new RunError('UNSUPPORTED', 'A folder of records is one table, not a store.')),
  };
}
