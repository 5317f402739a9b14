import { Writable } from 'node:stream';
import { singleTableEndpoint, TargetStream, type WriteOptions } from '@decant/core';
import { streamFormat } from './choose-format.ts';
import { FormatTransaction } from './output/format-transaction.ts';
import { StreamOutput } from './output/stream-output.ts';

/** How to write to a stream. */
export interface ToStreamOptions extends Pick<WriteOptions, 'format' | 'fields' | 'delimiter'> {
  /** Set to false to leave the stream open after a commit or an abort. */
  end?: boolean;
}

/**
 * A target of a writable stream, such as an HTTP response. It is CSV unless `format` says otherwise. Bytes flow before
 * the commit, which ends the stream; an abort destroys it, if any have been sent.
 */
export function toStream(
  stream: NodeJS.WritableStream | WritableStream<Uint8Array>,
  { end = true, ...options }: ToStreamOptions = {},
): TargetStream {
  const begin = (): FormatTransaction =>
    new FormatTransaction(async ({ format }) => {
      const writable = 'getWriter' in stream ? Writable.fromWeb(stream) : (stream as Writable);
      return { format: streamFormat(format), output: new StreamOutput(writable, { end }) };
    });
  return new TargetStream(singleTableEndpoint('stream', { begin }), options);
}
