import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { messageOf, NO_ROOM, RunError } from '@decant/core';
import { codeOf, rethrowPlainly } from '../system-error.ts';
import type { Output } from './output.ts';

export interface StreamOutputOptions {
  /** A commit ends the stream, and an abort destroys it, so that half a download never looks like a whole one. */
  readonly end: boolean;
  /** The reader may leave early, as `head` does. */
  readonly mayBeAbandoned?: boolean;
}

/** A writable stream. Unlike a file, it shows its bytes before the commit. */
export class StreamOutput implements Output {
  isAbandoned = false;
  readonly #stream: Writable;
  readonly #options: StreamOutputOptions;
  readonly #stopWatching = new AbortController();
  #interrupt: ((error: unknown) => void) | undefined;
  #failure: unknown;
  #hasWritten = false;

  constructor(stream: Writable, options: StreamOutputOptions) {
    this.#stream = stream;
    this.#options = options;
    const fail = (error: unknown): void => {
      this.#failure ??= error;
      this.#interrupt?.(this.#failure);
    };
    finished(stream, { readable: false, signal: this.#stopWatching.signal }).then(
      () => fail(new Error('It was ended')),
      fail,
    );
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (this.isAbandoned || bytes.length === 0) return;
    this.#hasWritten = true;
    try {
      await new Promise<void>((resolve, reject) => {
        if (this.#failure) return reject(this.#failure);
        this.#interrupt = reject;
        // Waiting for `drain` only when asked to lets a small result into a stream that nobody reads yet.
        if (this.#stream.write(bytes, (error) => error && reject(error))) resolve();
        else this.#stream.once('drain', resolve);
      });
    } catch (error) {
      this.#fail(error);
    }
  }

  async prepare(): Promise<void> {
    await new Promise(setImmediate);
    if (this.#failure) this.#fail(this.#failure);
  }

  async commit(): Promise<void> {
    this.#stopWatching.abort();
    if (!this.#options.end || this.isAbandoned) return;
    this.#stream.end();
    // A stream that is also readable finishes only once it has been read, which may come after this.
    if (!('readable' in this.#stream)) await finished(this.#stream).catch((error) => this.#fail(error));
  }

  async abort(): Promise<void> {
    this.#stopWatching.abort();
    // With nothing sent yet, the caller can still answer with an error of its own.
    if (this.#options.end && this.#hasWritten) this.#stream.destroy();
  }

  #fail(cause: unknown): void {
    const code = codeOf(cause);
    if (code === 'EPIPE' && this.#options.mayBeAbandoned) this.isAbandoned = true;
    else if (code === 'STORE_FAILED' || (code !== undefined && code in NO_ROOM)) rethrowPlainly(cause);
    else throw new RunError('OUTPUT_CLOSED', `The output closed before the end (${messageOf(cause)}).`, { cause });
  }
}
