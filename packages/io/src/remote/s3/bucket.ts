import type * as Sdk from '@aws-sdk/client-s3';
import { DecantError, messageOf, quote, RunError } from '@decant/core';
import { importPeer } from '../import-peer.ts';
import { timeoutMilliseconds } from '../patience.ts';

export interface Bucket {
  readonly name: string;
  readonly client: Sdk.S3;
}

export async function openBucket(name: string): Promise<Bucket> {
  const { S3 } = await importPeer('@aws-sdk/client-s3', () => import('@aws-sdk/client-s3'));
  const limit = timeoutMilliseconds();
  const settings: Sdk.S3ClientConfig = {
    followRegionRedirects: true,
    // Other makers' servers seldom have a host name for each bucket, or the newer checksums.
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL),
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: limit, socketTimeout: limit },
  };
  const configured = new S3(settings);
  const hasRegion = await configured.config.region().then(Boolean, () => false);
  // Any region will do, since S3 names the right one in its first answer.
  return { name, client: hasRegion ? configured : new S3({ ...settings, region: 'us-east-1' }) };
}

export function statusOf(error: unknown): number | undefined {
  return (error as Partial<Sdk.S3ServiceException> | undefined)?.$metadata?.httpStatusCode;
}

/** The client's error is not kept as the cause: it can hold the signed request. */
export function rethrowExplained(error: unknown, bucket: Bucket): never {
  if (error instanceof DecantError) throw error;
  const name = error instanceof Error ? error.name : '';
  const status = statusOf(error);
  if (name === 'CredentialsProviderError') {
    throw new RunError('CONNECTION_FAILED', 'There are no usable AWS credentials.', {
      hint: 'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. A public file can be read by its https URL.',
    });
  }
  if (name === 'NoSuchBucket') throw new RunError('NOT_FOUND', `There is no bucket ${quote(bucket.name)}.`);
  if (status === undefined)
    throw new RunError('CONNECTION_FAILED', `Could not reach S3 (${messageOf(error) || name}).`);
  // The answer to a HEAD request has no body, and so no name.
  const answer = /^(Unknown|\d*$)/.test(name) ? status : `${status} ${name}`;
  if (status !== 401 && status !== 403) throw new RunError('STORE_FAILED', `S3 answered ${answer}.`);
  throw new RunError('CONNECTION_FAILED', `S3 denied access (${answer}).`, {
    hint: 'Check the credentials. Without s3:ListBucket, S3 also says this of a file that does not exist.',
  });
}

/** What S3 knows of an object; nothing if there is none. */
export function headOf(bucket: Bucket, key: string): Promise<Sdk.HeadObjectOutput | undefined> {
  return bucket.client
    .headObject({ Bucket: bucket.name, Key: key })
    .catch((error) => (statusOf(error) === 404 ? undefined : rethrowExplained(error, bucket)));
}
