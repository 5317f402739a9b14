import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { copy, fromRecords, source } from 'decant';
import { describe, expect, test } from 'vitest';
import { collect, scratch } from '../../../test/helpers.ts';

/** The spools that this process has on disk. */
function temporaryFiles() {
  const links = readdirSync('/proc/self/fd').map((fd) => `/proc/self/fd/${fd}`);
  return links.filter((link) => existsSync(link) && /decant-[-\w]+ \(deleted\)$/.test(readlinkSync(link)));
}

/** Larger than a spool keeps in memory. */
async function gzipped(name: string) {
  const at = scratch();
  const records = Array.from({ length: 500 }, (_, id) => ({ id, noise: randomBytes(21_000).toString('base64') }));
  await copy(fromRecords(records), at(name) + (name.endsWith('xlsx') ? '#rows' : ''));
  writeFileSync(at(`${name}.gz`), gzipSync(readFileSync(at(name)), { level: 0 }));
  return at;
}

describe.skipIf(!existsSync('/proc/self/fd'))('the unpacked copy of a gzipped file', () => {
  test.each(['a.parquet', 'a.xlsx'])('%s is freed once it has been read', async (name) => {
    const at = await gzipped(name);
    const before = temporaryFiles();
    for (const from of [`${name}.gz`, '*.gz']) {
      await copy(at(from), at('ids.csv'), { select: ['id'], mode: 'replace' });
      expect([from, temporaryFiles()]).toEqual([from, before]);
    }
    const input = source(at(`${name}.gz`), { select: ['id'] });
    const lengths = [(await collect(input.rows())).length, (await collect(input.rows())).length];
    await input.close();
    expect([lengths, temporaryFiles()]).toEqual([[500, 500], before]);
  });
});
