import { RunError } from '@decant/core';
import { GOOGLE_RETRIES, retrying } from '@decant/io';
import { type Answer, type Api, rethrowExplained } from '../api.ts';
import type { Job } from '../jobs.ts';

/** Every piece but the last must be a multiple of this. */
const GRAIN_BYTES = 256 * 1024;
const PIECE_BYTES = 32 * GRAIN_BYTES;
const INCOMPLETE = 308;

/** The data of a load job. The job starts only when the last byte has arrived, so one that never does leaves no trace. */
export class ResumableUpload {
  readonly #api: Api;
  readonly #url: string;
  readonly #signal: AbortSignal;
  /** How many bytes the server has, and those that follow them. */
  #offset = 0;
  #unsent: Buffer = Buffer.alloc(0);

  private constructor(api: Api, url: string, signal: AbortSignal) {
    this.#api = api;
    this.#url = url;
    this.#signal = signal;
  }

  static async start(api: Api, job: Job, signal: AbortSignal): Promise<ResumableUpload> {
    const open = (): Promise<Answer<unknown>> =>
      api.attempt(api.uploadUrl, {
        method: 'POST',
        params: { uploadType: 'resumable' },
        headers: { 'x-upload-content-type': 'application/octet-stream' },
        data: job,
        signal,
      });
    const url = (await retrying(GOOGLE_RETRIES, open, signal).catch(rethrowExplained)).headers.get('location') ?? '';
    // The token goes with every piece.
    if (URL.canParse(url) && new URL(url).origin === new URL(api.uploadUrl).origin)
      return new ResumableUpload(api, url, signal);
    throw new RunError('STORE_FAILED', 'BigQuery gave no address of its own to upload to.');
  }

  /** Sends all but the last few bytes. */
  async sendMost(chunks: Iterable<Buffer>): Promise<void> {
    let waiting: Buffer[] = [];
    let waitingBytes = 0;
    const flush = async (): Promise<void> => {
      this.#unsent = Buffer.concat([this.#unsent, ...waiting]);
      [waiting, waitingBytes] = [[], 0];
      while (this.#unsent.length > GRAIN_BYTES) await this.#send(false);
    };
    for (const chunk of chunks) {
      waiting.push(chunk);
      waitingBytes += chunk.length;
      if (waitingBytes >= PIECE_BYTES) await flush();
    }
    await flush();
  }

  /** Sends the rest, which starts the job. */
  async finish(): Promise<void> {
    while (!(await this.#send(true)));
  }

  /** Sends a piece, and says whether the upload is complete. After a failure, it first asks what has arrived. */
  #send(isLast: boolean): Promise<boolean> {
    const before = this.#offset;
    const total = isLast ? before + this.#unsent.length : '*';
    const attempt = async (isRepeat: boolean): Promise<boolean> => {
      if (isRepeat && (await this.#put(0, total))) return true;
      const { length } = this.#unsent;
      const count = isLast ? length : Math.min(PIECE_BYTES, length - 1 - ((length - 1) % GRAIN_BYTES));
      if ((isLast || count > 0) && (await this.#put(count, total))) return true;
      if (this.#offset > before) return false;
      throw new RunError('STORE_FAILED', 'BigQuery takes no more of the upload.');
    };
    return retrying(GOOGLE_RETRIES, attempt, this.#signal).catch(rethrowExplained);
  }

  async #put(count: number, total: number | '*'): Promise<boolean> {
    const range = count === 0 ? '*' : `${this.#offset}-${this.#offset + count - 1}`;
    const { status, headers } = await this.#api.attempt(this.#url, {
      method: 'PUT',
      headers: { 'content-range': `bytes ${range}/${total}`, 'content-type': 'application/octet-stream' },
      data: this.#unsent.subarray(0, count),
      signal: this.#signal,
    });
    if (status !== INCOMPLETE) return true;
    const arrived = Number(/-(\d+)$/.exec(headers.get('range') ?? '')?.[1] ?? -1) + 1;
    if (arrived < this.#offset) throw new RunError('STORE_FAILED', 'BigQuery lost part of the upload.');
    this.#unsent = this.#unsent.subarray(arrived - this.#offset);
    this.#offset = arrived;
    return false;
  }
}
