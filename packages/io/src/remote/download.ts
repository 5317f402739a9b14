import { Spool, throwIfAborted } from '@decant/core';
import { byteRange, type Input } from '../input/input.ts';
import { type RemoteFile, type Reply, Transfer } from './transfer.ts';

/** A range this close to what has arrived is waited for, rather than asked for. */
const NEAR_BYTES = 4 << 20;
const BYTES_PER_MARK = 1 << 20;
/** A format is recognised in several short readings, which should share one request. */
const LINGER_MILLISECONDS = 2000;

type ContentType = Pick<Input, 'mediaType' | 'charset'>;

export interface DownloadFacts extends ContentType {
  readonly name: string;
  readonly servesRanges: boolean;
}

export function contentTypeOf(header = ''): ContentType {
  return {
    mediaType: header.split(';')[0].trim().toLowerCase() || undefined,
    charset: /;\s*charset="?(?!binary|unknown)([\w.:-]+)/i.exec(header)?.[1],
  };
}

/** One version of a remote file. It is fetched only as far as it is read, and spooled so that it reads the same again. */
export class Download implements Input {
  readonly name: string;
  readonly size: number | undefined;
  readonly version: string | undefined;
  readonly mediaType: string | undefined;
  readonly charset: string | undefined;
  readonly #file: RemoteFile;
  readonly #servesRanges: boolean;
  readonly #transfer: Transfer;
  readonly #spool = new Spool();
  readonly #marks = [{ offset: 0, reader: this.#spool.mark() }];
  #spooledBytes = 0;
  #isComplete = false;
  #opened: Reply | undefined;
  #arriving: AsyncGenerator<Buffer> | undefined;
  #pulling: Promise<void> | undefined;
  #connections = new AbortController();
  #readers = 0;
  #lingering: NodeJS.Timeout | undefined;

  constructor(file: RemoteFile, { name, mediaType, charset, servesRanges }: DownloadFacts, opened?: Reply) {
    this.name = name;
    this.size = file.size;
    this.version = file.version;
    this.mediaType = mediaType;
    this.charset = charset;
    this.#file = file;
    this.#servesRanges = servesRanges && file.version !== undefined && file.size !== undefined;
    this.#transfer = new Transfer(file);
    this.#opened = opened;
    this.#linger();
  }

  async *chunks(start = 0, end = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
    const last = Math.min(end, this.size ?? end);
    if (start >= last) return;
    this.#readers++;
    clearTimeout(this.#lingering);
    try {
      if (this.#servesRanges && start > this.#spooledBytes + NEAR_BYTES) {
        yield* new Transfer(this.#file, start, last).rest(this.#connections.signal);
      } else {
        const { offset, reader } = this.#marks.findLast((mark) => mark.offset <= start) ?? this.#marks[0];
        yield* byteRange(this.#spooled(reader()), start - offset, last - offset);
      }
    } finally {
      if (--this.#readers === 0) this.#linger();
    }
  }

  /** Drops its connections, and keeps what has arrived. A later reading goes on from there. */
  hangUp(): void {
    clearTimeout(this.#lingering);
    this.#connections.abort();
    this.#connections = new AbortController();
    this.#opened?.body.destroy();
    this.#arriving?.return(undefined).catch(() => {});
    this.#opened = this.#arriving = undefined;
  }

  close(): void {
    this.hangUp();
    this.#spool.close();
  }

  #linger(): void {
    this.#lingering = setTimeout(() => this.hangUp(), LINGER_MILLISECONDS).unref();
  }

  async *#spooled(next: () => Buffer | undefined): AsyncGenerator<Buffer> {
    const { signal } = this.#connections;
    for (;;) {
      const chunk = next();
      if (chunk) yield chunk;
      else if (this.#isComplete) return;
      else {
        // A reader that was left behind must not open the connection again.
        throwIfAborted(signal);
        this.#pulling ??= this.#pull(signal).finally(() => {
          this.#pulling = undefined;
        });
        await this.#pulling;
      }
    }
  }

  async #pull(signal: AbortSignal): Promise<void> {
    this.#arriving ??= this.#transfer.rest(signal, this.#opened);
    this.#opened = undefined;
    const { done, value } = await this.#arriving.next().catch((error) => {
      this.#arriving = undefined;
      throw error;
    });
    if (done) this.#isComplete = true;
    else this.#keep(value);
  }

  #keep(chunk: Buffer): void {
    try {
      this.#spool.add(chunk);
    } catch (error) {
      // With a chunk missing, as on a full disk, no later reading may succeed.
      this.#spool.close();
      throw error;
    }
    this.#spooledBytes += chunk.length;
    if (this.#spooledBytes < this.#marks[this.#marks.length - 1].offset + BYTES_PER_MARK) return;
    this.#marks.push({ offset: this.#spooledBytes, reader: this.#spool.mark() });
  }
}
