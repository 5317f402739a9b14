import type { Connection } from '@decant/core';
import { FormatTransaction } from '../../output/format-transaction.ts';
import { openOutput } from '../../output/open-output.ts';
import { datasetFiles, fileNameOf } from '../../stores/folder-names.ts';
import { oneTableAt } from '../../stores/one-table.ts';
import { hangingUp, type RemotePlace } from '../remote-connection.ts';
import { type Bucket, rethrowExplained } from './bucket.ts';
import { objectPlace } from './object-place.ts';

/** `start` spares a listing of every file where one dataset is wanted. */
async function filesUnder(bucket: Bucket, prefix: string, start = ''): Promise<Map<string, string>> {
  const names: string[] = [];
  let token: string | undefined;
  do {
    const page = await bucket.client
      .listObjectsV2({ Bucket: bucket.name, Prefix: prefix + start, Delimiter: '/', ContinuationToken: token })
      .catch((error) => rethrowExplained(error, bucket));
    for (const { Key = '' } of page.Contents ?? []) names.push(Key.slice(prefix.length));
    token = page.NextContinuationToken;
  } while (token);
  return datasetFiles(names);
}

/** A prefix that ends in a slash, as a folder whose files are its datasets. */
export function prefixConnection(bucket: Bucket, prefix: string, format: string | undefined): Connection {
  // Only the last is kept, so that memory doesn't grow with the number of files that have been read.
  let last: RemotePlace | undefined;
  const placeOf = async (dataset: string | undefined, named = format): Promise<RemotePlace> => {
    const key = prefix + fileNameOf(await filesUnder(bucket, prefix, dataset), dataset, named);
    if (last?.name !== key) last = objectPlace(bucket, key);
    return last;
  };
  const readers = new WeakMap<RemotePlace, Connection>();
  return {
    identity: `s3://${bucket.name}/${prefix}`,
    holdsMany: true,
    datasetNames: async () => [...(await filesUnder(bucket, prefix)).keys()],
    has: async (dataset) => (await (await placeOf(dataset)).input()) !== undefined,
    async read(request) {
      const place = await placeOf(request.dataset);
      const reader = readers.get(place) ?? hangingUp(oneTableAt(place), place);
      readers.set(place, reader);
      return reader.read({ ...request, dataset: undefined });
    },
    begin: () =>
      new FormatTransaction(async (request) => {
        // A place of its own, so that no reader hangs up on the file that is being appended to.
        const { name } = await placeOf(request.dataset, request.format);
        return openOutput(objectPlace(bucket, name), request);
      }),
    dispose: () => last?.discard(),
    destroy: async (dataset) => (await placeOf(dataset)).remove(),
  };
}
