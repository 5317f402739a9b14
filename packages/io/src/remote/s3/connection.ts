import { type Connection, type Location, RunError } from '@decant/core';
import { connectToPlace } from '../../stores/connect-to-place.ts';
import { hangingUp } from '../remote-connection.ts';
import { openBucket } from './bucket.ts';
import { objectPlace } from './object-place.ts';
import { prefixConnection } from './prefix.ts';

/** The key is taken as written, with no percent-decoding, as AWS's own tools take it. */
const ADDRESS = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is;

export async function s3Connection({ address }: Location, format: string | undefined): Promise<Connection> {
  const [, name, key = ''] = ADDRESS.exec(address) ?? [];
  if (name === undefined) {
    throw new RunError('INVALID_OPTION', 'It is not of the form s3://bucket/key.', {
      hint: 'Credentials come from the environment or an AWS profile, never from the URL.',
    });
  }
  const bucket = await openBucket(name);
  if (key === '' || key.endsWith('/')) return prefixConnection(bucket, key, format);
  const place = objectPlace(bucket, key);
  return hangingUp(await connectToPlace(place, format), place);
}
