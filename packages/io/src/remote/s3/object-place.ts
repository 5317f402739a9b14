import type { Readable } from 'node:stream';
import type { HeadObjectOutput } from '@aws-sdk/client-s3';
import { contentTypeOf, Download } from '../download.ts';
import type { RemotePlace } from '../remote-connection.ts';
import { changedWhileRead, type RemoteFile } from '../transfer.ts';
import { type Bucket, headOf, rethrowExplained, statusOf } from './bucket.ts';
import { Upload } from './upload.ts';

function remoteFile(bucket: Bucket, key: string, { ETag, ContentLength }: HeadObjectOutput): RemoteFile {
  return {
    size: ContentLength,
    version: ETag,
    async request(start, end, abortSignal) {
      const Range = start === 0 && end === undefined ? undefined : `bytes=${start}-${end === undefined ? '' : end - 1}`;
      const answer = await bucket.client
        .getObject({ Bucket: bucket.name, Key: key, IfMatch: ETag, Range }, { abortSignal })
        .catch((error) => {
          if (statusOf(error) === 412 || statusOf(error) === 404) throw changedWhileRead();
          return rethrowExplained(error, bucket);
        });
      const first = /^bytes (\d+)/.exec(answer.ContentRange ?? '')?.[1] ?? 0;
      return { body: answer.Body as Readable, start: Number(first), version: answer.ETag };
    },
  };
}

/** An object in a bucket. */
export function objectPlace(bucket: Bucket, key: string): RemotePlace {
  let known: Download | undefined;
  return {
    identity: `s3://${bucket.name}/${key}`,
    name: key,
    async input() {
      const head = await headOf(bucket, key);
      if (known && known.version === head?.ETag) return known;
      const facts = { name: key, ...contentTypeOf(head?.ContentType), servesRanges: true };
      known = head && new Download(remoteFile(bucket, key, head), facts);
      return known;
    },
    output: (mode, basis) =>
      Upload.start(bucket, key, {
        mustBeNew: mode === 'create',
        basis: basis instanceof Download ? basis.version : undefined,
      }),
    async remove() {
      await bucket.client
        .deleteObject({ Bucket: bucket.name, Key: key })
        .catch((error) => rethrowExplained(error, bucket));
    },
    hangUp: () => known?.hangUp(),
    discard: () => known?.close(),
  };
}
