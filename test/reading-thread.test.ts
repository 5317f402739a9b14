// A large file is split into cells on a second thread, whose file exists only in the build.
import { execFile } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { scratch } from './helpers.ts';

const SDK = new URL('../dist/index.mjs', import.meta.url).href;
const LONG = 'é and some words '.repeat(60);

/** Prints what a reading gave, and how many readings were handed to a thread. */
const READER = `
  import { createHash } from 'node:crypto';
  import { existsSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  import os from 'node:os';
  import threads from 'node:worker_threads';
  const [path, cores, mostRows, mishap] = process.argv.slice(1);
  os.availableParallelism = () => Number(cores);
  if (mishap === 'no threads') threads.Worker = function () { throw new Error('No threads here.'); };
  syncBuiltinESMExports();
  let [hasThread, handOvers] = [false, 0];
  process.on('worker', (worker) => {
    hasThread = true;
    const post = worker.postMessage.bind(worker);
    worker.postMessage = (...args) => (handOvers++, post(...args));
  });
  const { source } = await import('${SDK}');
  const input = source(path);
  const hash = createHash('sha256');
  const seen = { rows: 0, badRows: [] };
  // Dawdles until the thread has taken over, so that it does on a busy machine too.
  const onProgress = () => hasThread && handOvers === 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  try {
    for await (const batch of input.batches({ badRows: 'keep', onProgress })) {
      const few = batch.take([0, batch.length >> 1, batch.length - 1].filter((row) => row >= 0 && row < batch.length));
      hash.update(JSON.stringify([batch.length, few.positions, few.rows()]));
      seen.badRows.push(...batch.badRows);
      seen.rows += batch.length;
      if (seen.rows > mostRows) break;
      if (seen.rows > Number(/^deleted after (.+)/.exec(mishap)?.[1])) rmSync(path, { force: true });
    }
    Object.assign(seen, { fields: input.fields, notices: input.notices, hash: hash.digest('hex') });
  } catch (error) {
    seen.error = error.toJSON();
  }
  const links = existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd').map((fd) => '/proc/self/fd/' + fd) : [];
  seen.isOpen = links.some((link) => existsSync(link) && readlinkSync(link) === path);
  console.log(JSON.stringify({ seen, handOvers }));
`;

async function readWith(path: string, cores: number, mostRows = Number.POSITIVE_INFINITY, mishap = '') {
  const args = ['--input-type=module', '-e', READER, path, String(cores), String(mostRows), mishap];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

async function readBothWays(path: string, mostRows?: number) {
  const [alone, shared] = await Promise.all([readWith(path, 1, mostRows), readWith(path, 2, mostRows)]);
  expect(alone.handOvers).toBe(0);
  expect(shared.handOvers).toBeGreaterThan(0);
  expect(shared.seen).toEqual(alone.seen);
  expect(shared.seen.isOpen).toBe(false);
  return shared.seen;
}

function largeFile(name: string, opening: string, lineOf: (id: number) => string, ending: string | Buffer) {
  const path = scratch()(name);
  writeFileSync(path, opening + Array.from({ length: 64_000 }, (_, id) => lineOf(id)).join(''));
  appendFileSync(path, ending);
  return path;
}

const csvLine = (id: number) => `${id},"${LONG}""${id}""\r\nmore",${id % 7 === 0 ? '' : id / 4}\r\n`;
const record = (id: number) =>
  JSON.stringify({ id, text: `${LONG}\n${id}`, [`key${id % 3}`]: [id, 'a', null][id % 4] });

describe('a second thread', () => {
  test('gives the same batches, bad rows and notices of a CSV file', async () => {
    const path = largeFile('a.csv', 'id,text,amount\r\n', csvLine, '1,"a" b,2\r\n2,"x""",3,4\r\n3,last,1e3');
    const { rows, badRows, notices } = await readBothWays(path);
    expect(rows).toBe(64_002);
    expect(badRows).toMatchObject([{ position: 128_003, content: '2,"x""",3,4' }]);
    expect(notices).toMatchObject([{ code: 'STRAY_QUOTES', lines: [128_002] }]);
  });

  test('gives the same batches of a JSON array', async () => {
    const path = largeFile('a.json', '[', (id) => `${record(id)},\n`, '7, {"late": 12345678901234567890.5}]');
    const { rows, badRows, fields } = await readBothWays(path);
    expect([rows, badRows[0].position, fields.at(-1).name]).toEqual([64_001, 64_001, 'late']);
  });

  test('leaves an error as it would be without it', async () => {
    const path = largeFile('a.ndjson', '', (id) => `${record(id)}\n`, Buffer.from('{"text": "\xff"}\n', 'latin1'));
    expect((await readBothWays(path)).error).toMatchObject({ code: 'BAD_ENCODING', where: { line: 64_001 } });
  });

  test.each([
    ['is done without in a process that may not start one', 'no threads'],
    ['is done without if the file has lost its name by then', 'deleted after 0'],
    ['reads to the end of a file that loses its name later', 'deleted after 40000'],
  ])('%s', async (_, mishap) => {
    const { seen } = await readWith(largeFile('a.csv', 'id,text,amount\r\n', csvLine, ''), 2, undefined, mishap);
    expect([seen.error, seen.rows]).toEqual([undefined, 64_000]);
  });

  test('has closed the file when its reader has stopped', async () => {
    const { rows } = await readBothWays(largeFile('a.csv', 'id,text,amount\r\n', csvLine, ''), 20_000);
    expect(rows).toBeLessThan(21_000);
  });
});
