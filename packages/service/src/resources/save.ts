import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { DataError } from '@decant/core';
import { rethrowPlainly } from '@decant/io';
import type { ArchivedFile } from './shapes.ts';

/** Writes a new file through to the disk, and hashes it. `admit` sees the size so far, and throws to refuse it. */
export async function save(
  chunks: AsyncIterable<Uint8Array>,
  path: string,
  admit: (size: number) => void = () => {},
): Promise<Pick<ArchivedFile, 'hash' | 'size'>> {
  const hash = createHash('sha256');
  let size = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      size += chunk.length;
      admit(size);
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(path, measured(), { flush: true }).catch(rethrowPlainly);
  if (size === 0) throw new DataError('NO_ROWS', 'The file is empty.');
  return { hash: hash.digest('hex'), size };
}
