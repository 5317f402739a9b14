// What a job is in Redis: a BullMQ job in the queue of its kind, and a hash with its files and its cancel flag.
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { RunError } from '@decant/core';
import type { Redis } from 'ioredis';
import type { JobOutcome } from './job.ts';

/** The number is the version of this layout. */
export const PREFIX = 'decant-1';
/** Carries the id of a job that has news. It only saves waiting, so a lost message does no harm. */
export const NEWS = `${PREFIX}:news`;
/** What nobody collects is dropped after a week. */
export const KEPT_SECONDS = 604_800;
const CHUNK_BYTES = 1 << 20;

export interface SentFile {
  readonly name: string;
  readonly chunks: number;
}

export interface JobData {
  readonly payload: unknown;
  readonly seconds: number;
  readonly input?: SentFile;
}

export interface JobReturn {
  readonly outcome: JobOutcome;
  readonly output?: SentFile;
}

/** The hash beside a job. Each write can be repeated, as ioredis does after it reconnects. */
export class Parcel {
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, id: string) {
    this.#redis = redis;
    this.#key = `${PREFIX}:parcel:${id}`;
  }

  async send(name: string, path: string): Promise<SentFile> {
    let chunks = 0;
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
      await this.#set(`${name}:${chunks++}`, chunk);
    }
    return { name, chunks };
  }

  receive(file: SentFile, path: string): Promise<void> {
    return pipeline(this.#chunksOf(file), createWriteStream(path, { flush: true }));
  }

  cancel(): Promise<void> {
    return this.#set('cancelled', '');
  }

  async isCancelled(): Promise<boolean> {
    return (await this.#redis.hexists(this.#key, 'cancelled')) === 1;
  }

  async discard(): Promise<void> {
    await this.#redis.unlink(this.#key);
  }

  async #set(field: string, value: Buffer | string): Promise<void> {
    await Promise.all([this.#redis.hset(this.#key, field, value), this.#redis.expire(this.#key, KEPT_SECONDS)]);
  }

  async *#chunksOf({ name, chunks }: SentFile): AsyncGenerator<Buffer> {
    for (let index = 0; index < chunks; index++) {
      const chunk = await this.#redis.hgetBuffer(this.#key, `${name}:${index}`);
      if (!chunk) throw new RunError('STORE_FAILED', "Redis no longer has the job's file.");
      yield chunk;
    }
  }
}
