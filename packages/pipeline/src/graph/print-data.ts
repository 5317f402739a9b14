import { range, stringifyJson } from '@decant/core';
import type { Log } from '../log.ts';
import { toBatch } from './gather.ts';
import type { Chunk } from './table.ts';

/** Writes rows to the log as they pass, a line of JSON for each. */
export async function* printed<T extends Chunk>(chunks: AsyncIterable<T>, log: Log, most: number): AsyncGenerator<T> {
  let left = most;
  for await (const chunk of chunks) {
    const shown = range(0, Math.min(left, chunk.length));
    left -= shown.length;
    if (shown.length > 0)
      for (const record of toBatch(chunk.take(shown)).records()) log.write('status', stringifyJson(record));
    yield chunk;
  }
}
