import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ByteSink } from '@decant/core';
import type { ZipFile } from 'yazl';

/** Writes a zip archive, one file after another. After an error, drop it. */
export class ZipWriter {
  readonly #zip: ZipFile;
  readonly #draining: Promise<void>;

  private constructor(zip: ZipFile, output: ByteSink) {
    this.#zip = zip;
    this.#draining = pipeline(zip.outputStream, async (chunks: AsyncIterable<string | Buffer>) => {
      for await (const chunk of chunks) await output.write(chunk as Buffer);
    });
    this.#draining.catch(() => {});
  }

  static async open(output: ByteSink): Promise<ZipWriter> {
    const { default: yazl } = await import('yazl');
    return new ZipWriter(new yazl.ZipFile(), output);
  }

  /** Settles once the content has been taken. */
  async add(
    name: string,
    content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
    compressionLevel = 6,
  ): Promise<void> {
    const stream = Readable.from(content, { objectMode: false });
    const taken = new Promise((resolve, reject) => stream.on('end', resolve).on('error', reject));
    this.#zip.addReadStream(stream, name, { compressionLevel });
    // If the output fails, the content may be holding a file open.
    await Promise.race([taken, this.#draining]).finally(() => stream.destroy());
  }

  finish(): Promise<void> {
    this.#zip.end();
    return this.#draining;
  }
}
