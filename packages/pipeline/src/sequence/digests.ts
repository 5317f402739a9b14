import { createHash } from 'node:crypto';
import { type BigIntStats, createReadStream, readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { inDataset, throwIfAborted } from '@decant/core';
import { rethrowPlainly, syncToDisk } from '@decant/io';
import type { Database } from 'better-sqlite3';
import type { Inputs } from './task.ts';

/** A smaller file is read every time. */
const LARGE_BYTES = 1 << 20;
const CLOCK_TICK_MS = { fine: 20, wholeSeconds: 2000 };

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Two writes within one tick of the file system's clock leave the same times, so a fresh file's can't be trusted yet. */
async function outlastTick({ ctimeMs, ctimeNs }: BigIntStats): Promise<void> {
  const tick = ctimeNs % 1_000_000_000n === 0n ? CLOCK_TICK_MS.wholeSeconds : CLOCK_TICK_MS.fine;
  if (Date.now() - Number(ctimeMs) < tick) await setTimeout(tick);
}

/** Hashes of content. Those of large files are remembered by inode and change time, which no program can set back. */
export class Digests {
  readonly #database: Database;
  readonly #signal: AbortSignal;

  constructor(database: Database, signal: AbortSignal) {
    this.#database = database.exec(`
      CREATE TABLE IF NOT EXISTS digests (stamp TEXT PRIMARY KEY, digest TEXT NOT NULL, is_used INTEGER NOT NULL);
      UPDATE digests SET is_used = 0`);
    this.#signal = signal;
  }

  async ofFile(path: string): Promise<string> {
    await setImmediate();
    throwIfAborted(this.#signal);
    return this.#hash(path)
      .catch(rethrowPlainly)
      .catch((error) => Promise.reject(inDataset(error, path)));
  }

  /** Covers their names within the folder too. */
  async ofFiles({ folder, files }: Inputs): Promise<string> {
    const hash = createHash('sha256');
    for (const path of files) hash.update(`${relative(folder, path)}\0${await this.ofFile(path)}\0`);
    return hash.digest('hex');
  }

  forgetUnused(): void {
    this.#database.exec('DELETE FROM digests WHERE NOT is_used');
  }

  async #hash(path: string): Promise<string> {
    const stats = statSync(path, { bigint: true });
    if (stats.size < LARGE_BYTES) return hashOf(readFileSync(path));
    const stamp = [stats.dev, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join(':');
    const known = this.#database
      .prepare<[string], { digest: string }>('UPDATE digests SET is_used = 1 WHERE stamp = ? RETURNING digest')
      .get(stamp);
    if (known) return known.digest;
    await outlastTick(stats);
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path, { highWaterMark: LARGE_BYTES })) {
      throwIfAborted(this.#signal);
      hash.update(chunk);
    }
    // After a power cut, the hash must not vouch for content that never reached the disk. Read-only media can't sync.
    await syncToDisk(path).catch(() => {});
    const digest = hash.digest('hex');
    this.#database.prepare('INSERT OR REPLACE INTO digests VALUES (?, ?, 1)').run(stamp, digest);
    return digest;
  }
}
