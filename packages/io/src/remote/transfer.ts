import { createHash, type Hash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { grouped, messageOf, RunError } from '@decant/core';
import { backOff, type RetryPolicy, timeoutMilliseconds } from './patience.ts';

/** A server's answer to a request for a file's bytes. */
export interface Reply {
  readonly body: Readable;
  /** Where in the file the body starts. A server may ignore a range and start at 0. */
  readonly start: number;
  /** Of the whole file. */
  readonly size?: number;
  /** Differs whenever the bytes do: a strong ETag. */
  readonly version?: string;
}

/** One version of a remote file. */
export interface RemoteFile extends Pick<Reply, 'size' | 'version'> {
  request(start: number, end: number | undefined, signal: AbortSignal): Promise<Reply>;
}

/** A failure of the network or the server, which another attempt may not meet. */
export class PassingFailure extends RunError {
  readonly askedPause: number | undefined;

  constructor(reason: string, askedPause?: number) {
    super('CONNECTION_FAILED', reason);
    this.askedPause = askedPause;
  }
}

export const TRANSFER_RETRIES: RetryPolicy = {
  attempts: 4,
  isPassing: (error) => error instanceof PassingFailure,
  askedPause: (error) => (error instanceof PassingFailure ? error.askedPause : undefined),
};

export function changedWhileRead(): RunError {
  return new RunError('CHANGED_MEANWHILE', 'The file changed while it was being read.', { hint: 'Run again.' });
}

export function silence(milliseconds: number): Error {
  return new Error(`the server was silent for ${milliseconds / 1000} s; DECANT_TIMEOUT sets that limit`);
}

/** The clock runs only while a chunk is awaited, so a slow reader is never taken for a silent server. */
export async function* chunksOf(body: Readable, signal: AbortSignal): AsyncGenerator<Buffer> {
  const limit = timeoutMilliseconds();
  const watch = (): NodeJS.Timeout => setTimeout(() => body.destroy(silence(limit)), limit);
  const stop = (): void => void body.destroy();
  let timer = watch();
  signal.addEventListener('abort', stop);
  try {
    for await (const chunk of body) {
      clearTimeout(timer);
      yield chunk;
      timer = watch();
    }
  } catch (error) {
    throw new PassingFailure(`The download was cut off (${messageOf(error)}).`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}

/** A stretch of a remote file, read once. After a break it goes on where it was, if the file is provably the same. */
export class Transfer {
  readonly #file: RemoteFile;
  readonly #end: number | undefined;
  /** Of the bytes given so far, if they are the file's first. It stands in for a version. */
  readonly #digest: Hash | undefined;
  #position: number;

  constructor(file: RemoteFile, start = 0, end?: number) {
    this.#file = file;
    this.#position = start;
    this.#end = end;
    this.#digest = start === 0 ? createHash('sha256') : undefined;
  }

  /** The bytes not yet given. `opened` is a reply that is already at hand. */
  async *rest(signal: AbortSignal, opened?: Reply): AsyncGenerator<Buffer> {
    const end = this.#end ?? this.#file.size;
    let furthest = this.#position;
    for (let failures = 0, reply = opened; this.#position !== end || reply; reply = undefined) {
      try {
        reply ??= await this.#file.request(this.#position, this.#end, signal);
        yield* this.#unseen(reply, signal);
        if (end === undefined || this.#position === end) return;
        throw new PassingFailure(`The download was cut off after ${grouped(this.#position)} of ${grouped(end)} bytes.`);
      } catch (error) {
        // Only where a transfer can pick up does progress earn it more attempts.
        if (this.#position > furthest && reply?.start === furthest) failures = 0;
        furthest = this.#position;
        await backOff(TRANSFER_RETRIES, error, ++failures, signal);
      } finally {
        reply?.body.destroy();
      }
    }
  }

  async *#unseen({ body, start, size, version }: Reply, signal: AbortSignal): AsyncGenerator<Buffer> {
    const file = this.#file;
    const isSameVersion = version !== undefined && version === file.version;
    const isComparable = start === 0 && this.#digest !== undefined && file.version === undefined;
    const isResized = size !== undefined && file.size !== undefined && size !== file.size;
    if (isResized || start > this.#position || !(isSameVersion || isComparable)) throw changedWhileRead();
    const repeated = createHash('sha256');
    let toSkip = this.#position - start;
    for await (const chunk of chunksOf(body, signal)) {
      const skipped = Math.min(toSkip, chunk.length);
      toSkip -= skipped;
      if (skipped > 0 && isComparable) {
        repeated.update(chunk.subarray(0, skipped));
        if (toSkip === 0 && repeated.digest('hex') !== this.#digest?.copy().digest('hex')) throw changedWhileRead();
      }
      const fresh = chunk.subarray(skipped, this.#end === undefined ? undefined : skipped + this.#end - this.#position);
      if (isComparable) this.#digest?.update(fresh);
      this.#position += fresh.length;
      if (fresh.length > 0) yield fresh;
      if (this.#position === this.#end) return;
    }
    if (toSkip > 0) throw changedWhileRead();
  }
}
