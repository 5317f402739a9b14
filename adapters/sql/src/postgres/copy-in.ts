import type { CopyStreamQuery } from 'pg-copy-streams';
import type { PostgresClient } from './client.ts';

/** Room for the rows that are being sent while the next are made. */
const BUFFERED_BYTES = 2 << 20;

/** COPY FROM STDIN. After an error the library's stream never calls back, and must not be written to. */
export class CopyIn {
  readonly #client: PostgresClient;
  readonly #stream: CopyStreamQuery;
  #failure: { error: unknown } | undefined;
  #onFailure: (error: unknown) => void = () => {};

  private constructor(client: PostgresClient, stream: CopyStreamQuery, translate: (error: unknown) => unknown) {
    this.#client = client;
    this.#stream = stream;
    stream.on('error', (error) => {
      this.#failure ??= { error: translate(error) };
      this.#onFailure(this.#failure.error);
    });
  }

  static async start(client: PostgresClient, sql: string, translate: (error: unknown) => unknown): Promise<CopyIn> {
    const { default: streams } = await import('pg-copy-streams');
    const copy = new CopyIn(client, streams.from(sql, { highWaterMark: BUFFERED_BYTES }), translate);
    await client.submit(sql, copy.#stream);
    return copy;
  }

  /** Nothing refers any longer to the bytes that were written. */
  get isFlushed(): boolean {
    return this.#stream.writableLength === 0 && this.#client.socket.writableLength === 0;
  }

  write(bytes: Buffer): Promise<void> {
    return this.#unlessFailed((done) => (this.#stream.write(bytes) ? done() : this.#stream.once('drain', done)));
  }

  end(): Promise<void> {
    return this.#unlessFailed((done) => this.#stream.end(done));
  }

  #unlessFailed(work: (done: () => void) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure.error;
      this.#onFailure = reject;
      work(() => resolve());
    });
  }
}
