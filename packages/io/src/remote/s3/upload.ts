import { createHash, randomUUID } from 'node:crypto';
import type { CompletedPart, CreateMultipartUploadRequest, HeadObjectOutput } from '@aws-sdk/client-s3';
import { alreadyExists, commitInDoubt, DataError, RunError } from '@decant/core';
import { formatOfName, isGzipName } from '../../choose-format.ts';
import type { Output } from '../../output/output.ts';
import { type Bucket, headOf, rethrowExplained, statusOf } from './bucket.ts';

/** Some servers want every part but the last to be of one size. */
const PART_BYTES = 16 << 20;
const MOST_PARTS = 10_000;
const PARTS_IN_FLIGHT = 2;
/** Metadata by which an upload knows its own object. The value starts with the version of this scheme. */
const MARK = 'decant-upload';
/** Where a lifecycle rule puts old files. A new one there could not be read without a restore. */
const ARCHIVES = ['GLACIER', 'DEEP_ARCHIVE'];

export interface UploadConditions {
  readonly mustBeNew: boolean;
  /** The ETag of the object on which the new one is built. */
  readonly basis?: string;
}

/** What a new version inherits. Above all, it must not be less protected than the old. */
function traitsOf(key: string, old: HeadObjectOutput | undefined): Partial<CreateMultipartUploadRequest> {
  const { CacheControl, ContentDisposition, Metadata, ServerSideEncryption, SSEKMSKeyId } = old ?? {};
  const StorageClass = ARCHIVES.includes(old?.StorageClass ?? '') ? undefined : old?.StorageClass;
  const ContentType = isGzipName(key) ? 'application/gzip' : formatOfName(key)?.mediaTypes?.[0];
  return { CacheControl, ContentDisposition, ContentType, Metadata, ServerSideEncryption, SSEKMSKeyId, StorageClass };
}

/** A multipart upload, however small the file: its parts are all on the server, unseen, before the commit. */
export class Upload implements Output {
  readonly #bucket: Bucket;
  readonly #id: { Bucket: string; Key: string; UploadId: string | undefined };
  readonly #conditions: UploadConditions;
  readonly #mark: string;
  readonly #stop = new AbortController();
  readonly #parts: Promise<CompletedPart>[] = [];
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;

  private constructor(bucket: Bucket, key: string, id: string | undefined, mark: string, conditions: UploadConditions) {
    this.#bucket = bucket;
    this.#id = { Bucket: bucket.name, Key: key, UploadId: id };
    this.#mark = mark;
    this.#conditions = conditions;
  }

  static async start(bucket: Bucket, key: string, conditions: UploadConditions): Promise<Upload> {
    const mark = `1:${randomUUID()}`;
    const traits = traitsOf(key, conditions.mustBeNew ? undefined : await headOf(bucket, key));
    const { UploadId } = await bucket.client
      .createMultipartUpload({
        ...traits,
        Bucket: bucket.name,
        Key: key,
        Metadata: { ...traits.Metadata, [MARK]: mark },
      })
      .catch((error) => rethrowExplained(error, bucket));
    return new Upload(bucket, key, UploadId, mark, conditions);
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length; ) {
      const piece = bytes.subarray(at, at + PART_BYTES - this.#waitingBytes);
      this.#waiting.push(piece);
      this.#waitingBytes += piece.length;
      at += piece.length;
      if (this.#waitingBytes === PART_BYTES) await this.#sendPart();
    }
  }

  async prepare(): Promise<void> {
    if (this.#waitingBytes > 0 || this.#parts.length === 0) await this.#sendPart();
    await Promise.all(this.#parts);
    this.#checkConditions(await headOf(this.#bucket, this.#id.Key));
  }

  async commit(): Promise<void> {
    const { mustBeNew, basis } = this.#conditions;
    try {
      await this.#bucket.client.completeMultipartUpload({
        ...this.#id,
        MultipartUpload: { Parts: await Promise.all(this.#parts) },
        IfNoneMatch: mustBeNew ? '*' : undefined,
        IfMatch: basis,
      });
    } catch (error) {
      // When an answer is lost, the client's next attempt fails on what the first has done.
      const head = await headOf(this.#bucket, this.#id.Key).catch((cause) => {
        throw commitInDoubt(cause);
      });
      if (head?.Metadata?.[MARK] === this.#mark) return;
      this.#checkConditions(head);
      if (statusOf(error) === 409 || statusOf(error) === 412) throw changedMeanwhile();
      rethrowExplained(error, this.#bucket);
    }
  }

  async abort(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#parts);
    await this.#bucket.client.abortMultipartUpload(this.#id).catch(() => {});
  }

  #checkConditions(head: HeadObjectOutput | undefined): void {
    const { mustBeNew, basis } = this.#conditions;
    if (mustBeNew && head) throw alreadyExists();
    if (basis !== undefined && head?.ETag !== basis) throw changedMeanwhile();
  }

  async #sendPart(): Promise<void> {
    const PartNumber = this.#parts.length + 1;
    if (PartNumber > MOST_PARTS) {
      const limit = Math.floor((MOST_PARTS * PART_BYTES) / 2 ** 30);
      throw new DataError('LIMIT_EXCEEDED', `It is larger than the limit of ${limit} GiB for a file written to S3.`);
    }
    const Body = Buffer.concat(this.#waiting);
    this.#waiting = [];
    this.#waitingBytes = 0;
    const ContentMD5 = createHash('md5').update(Body).digest('base64');
    const part = this.#bucket.client
      .uploadPart({ ...this.#id, PartNumber, Body, ContentMD5 }, { abortSignal: this.#stop.signal })
      .then(
        ({ ETag }) => ({ ETag, PartNumber }),
        (error) => rethrowExplained(error, this.#bucket),
      );
    // Its failure is met by a later write, or by `prepare`.
    part.catch(() => {});
    this.#parts.push(part);
    await this.#parts.at(-PARTS_IN_FLIGHT);
  }
}

function changedMeanwhile(): RunError {
  return new RunError('CHANGED_MEANWHILE', 'Something else changed the file meanwhile.', { hint: 'Run again.' });
}
