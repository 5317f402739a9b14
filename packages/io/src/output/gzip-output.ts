import { pipeline } from 'node:stream/promises';
import { CHUNK_BYTES } from '../input/input.ts';
import type { Output } from './output.ts';

/** Compresses what is written to an output. */
export async function gzipping(output: Output): Promise<Output> {
  const { createGzip } = await import('node:zlib');
  const gzip = createGzip({ chunkSize: CHUNK_BYTES });
  const draining = pipeline(gzip, async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) await output.write(chunk);
  });
  let interrupt: ((error: unknown) => void) | undefined;
  draining.catch((error) => interrupt?.(error));
  let compressing = Promise.resolve();
  return {
    // One write is compressed, on another thread, while the next is made.
    async write(bytes) {
      await compressing;
      if (gzip.destroyed) return draining;
      compressing = new Promise((resolve) => {
        interrupt = () => resolve();
        gzip.write(bytes, () => resolve());
      });
    },
    async prepare() {
      gzip.end();
      await draining;
      await output.prepare();
    },
    commit: () => output.commit(),
    async abort() {
      gzip.destroy();
      await output.abort();
    },
  };
}
