// Faults that concern files as such, or temporary files, and so need not be tried on each store.
import { once } from 'node:events';
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { copy, fromRecords, source } from 'decant';
import { describe, expect, onTestFinished, test } from 'vitest';
import { temporaryName } from '../../packages/io/src/output/temporary-path.ts';
import { scratch } from '../helpers.ts';
import { atFirstBatch } from './changed-source.ts';
import { withSmallFiles } from './full-disk.ts';
import { expectNothingLeftOpen, expectQuietAtClosedPipe } from './stopped-reader.ts';
import { csvOf, rowsOf } from './trial.ts';

const MEBIBYTE = 1 << 20;
const LONG_AGO = new Date('2020-01-01T00:00:00Z');
const [FIRST, SECOND] = ['one', 'two'].map((tag) => csvOf(rowsOf(tag, 1, 8000)));
/** More than a spool keeps in memory. */
const LARGE = csvOf(rowsOf('one', 1, 90_000));

const CHANGES = {
  grows: (path: string) => appendFileSync(path, '8001,more\n'),
  'is cut inside a row': (path: string) => truncateSync(path, FIRST.length >> 1),
  'gets other values of the same size': (path: string) => writeFileSync(path, SECOND),
  'gets other values, and its old time back'(path: string) {
    writeFileSync(path, SECOND);
    utimesSync(path, LONG_AGO, LONG_AGO);
  },
  'gets bytes that are not text': (path: string) => writeFileSync(path, Buffer.alloc(FIRST.length, 0xff)),
};

describe.each(['in.csv', '*.csv', '#in'])('a source read as %s', (location) => {
  function begin() {
    const [path, output] = [scratch({ 'in.csv': FIRST }), scratch()];
    utimesSync(path('in.csv'), LONG_AGO, LONG_AGO);
    return { file: path('in.csv'), from: `${path()}/${location}`, output };
  }

  test.each(Object.keys(CHANGES))('is refused if it %s between the passes', async (change) => {
    const { file, from, output } = begin();
    const input = source(from);
    await input.initialize();
    CHANGES[change](file);
    await expect(copy(input, output('out.csv'))).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    expect(readdirSync(output())).toEqual([]);
  });

  test.each(Object.keys(CHANGES))('is refused if it %s during a pass, before a changed row is seen', async (change) => {
    const { file, from } = begin();
    const tags = new Set();
    const read = async () => {
      for await (const { text } of source(from).records()) {
        if (tags.size === 0) CHANGES[change](file);
        tags.add(text.slice(0, 3));
      }
    };
    await expect(read()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    expect([...tags]).toEqual(['one']);
  });

  test('is read to its end if another file takes its name during the last pass', async () => {
    const { file, from, output } = begin();
    writeFileSync(output('next'), SECOND);
    await copy(from, output('out.csv'), { steps: [atFirstBatch(() => renameSync(output('next'), file))] });
    expect(readFileSync(output('out.csv'), 'utf8') === FIRST).toBe(true);
  });
});

describe('with no room', () => {
  const OLD = 'id,text\n0,old\n';
  const TEMPORARY = /^2 (.*\n)?error: .*A temporary file can't be written\..* Set TMPDIR to .*\n$/;

  async function endingOf(files: Record<string, string>, command: string, bytes: number, redirection = '') {
    const path = scratch({ ...files, 'out.csv': OLD, stdout: '' });
    const before = readdirSync(path());
    const { code, stderr } = await withSmallFiles(bytes, command.split(' '), { cwd: path(), redirection });
    expect([readdirSync(path()), readFileSync(path('out.csv'), 'utf8')]).toEqual([before, OLD]);
    return `${code} ${stderr}`;
  }

  test('for the spool of a pipe, the message names the temporary folder', async () => {
    const command = 'copy - out.csv --mode replace --select id';
    expect(await endingOf({ 'in.csv': LARGE }, command, MEBIBYTE, '< in.csv')).toMatch(TEMPORARY);
  });

  test("for a pipeline's spill, it is no failure of the data", async () => {
    const sdk = new URL('../../dist/index.mjs', import.meta.url);
    const program = `import { pipeline, sort, source, target, select } from '${sdk}';
      export default pipeline([source('in.csv'), sort('text', { memory: 1 << 16 }), select('id'), target('out.csv', { mode: 'replace' })]);`;
    const ending = await endingOf({ 'in.csv': LARGE, 'p.mjs': program }, 'run p.mjs', MEBIBYTE);
    expect(ending).toMatch(TEMPORARY);
  });

  test("for a diff's spill, the message names the temporary folder", async () => {
    const files = { 'a.csv': LARGE, 'b.csv': LARGE.replaceAll('one', 'two') };
    expect(await endingOf(files, 'diff a.csv b.csv', MEBIBYTE)).toMatch(TEMPORARY);
  });

  test('for the rejects, the target is not written either', async () => {
    const files = { 'in.csv': `id,text\n1,good\n2,good\n3,good\n4,${'bad,'.repeat(400)}\n5,good\n` };
    const ending = await endingOf(files, 'copy in.csv out.csv --mode replace --rejects bad.csv', 1024);
    expect(ending).toMatch(/^2 error: bad\.csv: It has reached the limit/);
  });

  test.each(['copy in.csv -', 'audit in.csv --json'])(
    'for the last bytes of standard output, %s fails',
    async (command) => {
      const ending = await endingOf({ 'in.csv': csvOf(rowsOf('one', 1, 9)) }, command, 512, '> stdout');
      expect(ending).toMatch(/^2 .*It has reached the limit/s);
    },
  );
});

describe('what a run left', () => {
  const [, machine, start] = /^\.decant-(\w*)-\d+-(\d*)-/.exec(temporaryName());
  const LOCKS = `-locks-${Buffer.from('t.csv').toString('hex')}`;

  async function remainsAfterAppend(name: string, age: number) {
    const path = scratch({ 't.csv': 'n\n1\n', [name]: '' });
    utimesSync(path(name), new Date(), new Date(Date.now() - age));
    await copy(fromRecords([{ n: 2 }]), path('t.csv'), { mode: 'append' });
    expect(readFileSync(path('t.csv'), 'utf8')).toBe('n\n1\n2\n');
    return readdirSync(path()).includes(name);
  }

  test('on another machine is cleared after a day, and its lock after a minute', async () => {
    const name = '.decant-elsewhere-1-1-a.tmp';
    expect(await remainsAfterAppend(name, 23 * 3_600_000)).toBe(true);
    expect(await remainsAfterAppend(name, 25 * 3_600_000)).toBe(false);
    expect(await remainsAfterAppend(name + LOCKS, 59_900)).toBe(false);
  });

  test.runIf(start)("is cleared though a live process now has its id, while that one's own is not", async () => {
    expect(await remainsAfterAppend(`.decant-${machine}-${process.pid}-1-a.tmp${LOCKS}`, 0)).toBe(false);
    expect(await remainsAfterAppend(temporaryName(), 25 * 3_600_000)).toBe(true);
  });
});

describe.runIf(process.platform === 'linux')('a reader that stops early leaves nothing open', () => {
  test('in a glob of large files', async () => {
    const path = scratch({ 'a.csv': LARGE, 'b.csv.gz': gzipSync(FIRST) });
    await expectNothingLeftOpen(path('*.csv*'));
  });

  test('in a large file', async () => {
    const file = scratch({ 'a.csv': LARGE })('a.csv');
    await expectNothingLeftOpen(file);
    await expectQuietAtClosedPipe(file);
  });

  test('in a large download', async () => {
    const server = createServer((_, response) => response.end(LARGE)).listen(0, '127.0.0.1');
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');
    await expectNothingLeftOpen(`http://127.0.0.1:${server.address().port}/a.csv`);
  });
});
