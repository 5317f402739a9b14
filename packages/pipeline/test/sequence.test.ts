import { chmodSync, cpSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { Log } from '../src/log.ts';
import { startChild } from '../src/sequence/child.ts';
import { initialFiles, sourceOfFiles } from '../src/sequence/files.ts';
import { readCheckpoints } from '../src/sequence/read-checkpoints.ts';
import type { Task } from '../src/sequence/task.ts';
import { isRunning, project } from './sequence-helpers.ts';

function task(name: string, overrides: Partial<Task> = {}): Task {
  const run: Task['run'] = async ({ folder }) => writeFileSync(join(folder, 'out.txt'), name);
  return { name, reuse: 'always', recipe: async () => '', run, ...overrides };
}

const abc = [task('a'), task('b'), task('c')];

describe('a sequence', () => {
  it('reruns from the first checkpoint that is deleted, edited or stale', async () => {
    const { at, ran, write, list } = project();
    expect(await ran(abc)).toEqual(['a', 'b', 'c']);
    expect(list()).toEqual(['step_001_a', 'step_002_b', 'step_003_c']);
    expect(await ran(abc)).toEqual([]);
    rmSync(at('work/step_002_b'), { recursive: true });
    expect(await ran(abc)).toEqual(['b', 'c']);
    write('work/step_002_b/out.txt', 'B');
    expect(await ran(abc)).toEqual(['b', 'c']);
    write('in/a.txt', 'a\n');
    expect(await ran(abc)).toEqual([]);
    write('in/a.txt', 'b\n');
    expect(await ran(abc)).toEqual(['a', 'b', 'c']);
    expect(await ran(abc, { force: true })).toEqual(['a', 'b', 'c']);
    expect(await ran([abc[0], task('b', { recipe: async () => 'new' }), abc[2]])).toEqual(['b', 'c']);
    expect(await ran([abc[0]])).toEqual([]);
    expect(list()).toEqual(['step_001_a']);
  });

  it('notices a large file that changed with its size and time kept', async () => {
    const { at, ran, write } = project({});
    for (const [fill, expected] of [
      ['x', ['a']],
      ['y', ['a']],
      ['y', []],
    ] as const) {
      write('in/big', Buffer.alloc(2 << 20, fill));
      utimesSync(at('in/big'), 1e9, 1e9);
      expect(await ran([task('a')])).toEqual(expected);
      expect(await ran([task('a')])).toEqual([]);
    }
  });

  it('keeps its checkpoints when the project is moved', async () => {
    const { at, ran } = project();
    await ran(abc);
    for (const name of ['in', 'work']) renameSync(at(name), at(`${name}2`));
    expect(await ran(abc, { folder: at('work2'), inputs: () => initialFiles(at('in2')) })).toEqual([]);
  });

  it('keeps the work of a task that fails, and nothing that came after it', async () => {
    const { run, ran, list, at } = project();
    await run(abc);
    const failing = task('b', { recipe: async () => 'new', run: () => Promise.reject(new Error('No.')) });
    await expect(run([abc[0], failing, abc[2]])).rejects.toThrow('Step "b": No.');
    expect(list()).toEqual(['step_001_a', 'tmp_step_002_b']);
    expect((await readCheckpoints(at('work'))).map(({ name }) => name)).toEqual(['a']);
    expect(await ran(abc)).toEqual(['b', 'c']);
  });

  it('reuses a phase only on resume, and keeps the one it replaces', async () => {
    const { ran, at, list } = project();
    const phases = ['a', 'b'].map((name) => task(name, { reuse: 'on resume' }));
    const seen: string[][] = [];
    const options = { keepPrevious: true, onLocked: async () => void seen.push(list()) };
    for (let run = 0; run < 3; run++) expect(await ran(phases, options)).toEqual(['a', 'b']);
    expect(await ran(phases, { ...options, resume: true })).toEqual([]);
    expect(seen[1]).toEqual(['step_001_a', 'step_002_b']);
    expect((await readCheckpoints(at('work/previous'))).map(({ name }) => name)).toEqual(['a', 'b']);
  });

  it('deletes only what it made', async () => {
    const { run, at, write, read, list } = project();
    await run(abc);
    cpSync(at('work/step_002_b'), at('work/step_002_b_kept'), { recursive: true });
    write('work/step_009_mine/notes', 'mine');
    symlinkSync(at('in'), at('work/step_001_a/link'));
    write('work/step_001_a/locked/file', '');
    chmodSync(at('work/step_001_a/locked'), 0o555);
    await run([task('z')]);
    expect(list()).toEqual(['step_001_z', 'step_002_b_kept', 'step_009_mine']);
    expect(read('in/a.txt')).toBe('a\n');
  });

  it("refuses another pipeline's folder, and anything of the user's in its way", async () => {
    const { run, at, write, list } = project();
    await run([abc[0]]);
    await expect(run(abc, { name: 'other' })).rejects.toThrow('another pipeline, "test"');
    write('work/tmp_step_003_c/notes', 'mine');
    await expect(run(abc, { force: true })).rejects.toThrow(/tmp_step_003_c: Decant needs this name/);
    renameSync(at('work/step_001_a'), at('step_001_a'));
    symlinkSync(at('step_001_a'), at('work/step_001_a'));
    await expect(run([abc[0]], { force: true })).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
    expect(list('step_001_a')).toEqual(['out.txt']);
  });

  it('refuses a checkpoint of a later version', async () => {
    const { run, write } = project();
    await run(abc);
    write('work/step_001_a/.decant/step_001_a.json', '{"version":2}');
    await expect(run(abc)).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  });

  it('keeps any name of a task inside the working folder', async () => {
    const { run, list } = project();
    await run([task('../../x y'), task('é'.repeat(300))]);
    expect(list()).toEqual(['step_001__x_y', `step_002_${'é'.repeat(60)}`]);
  });

  it('lets one run at a time use a folder', async () => {
    const { run, ran } = project();
    await run([task('a', { run: () => expect(run(abc)).rejects.toThrow('Another run is using') })]);
    expect(await ran(abc)).toEqual(['b', 'c']);
  });
});

describe('input files', () => {
  it("are a file, a glob or a folder, without the pipeline's own", async () => {
    const names = ['p10.csv', 'p2.csv', 'sub/x.csv', '.hidden', 'flow.ts', 'work/x.csv', 'step_001_a/y.csv'];
    const { at } = project(Object.fromEntries(names.map((name) => [name, ''])));
    symlinkSync(at('in'), at('in/sub/loop'));
    const found = async (location: string, working = 'in/work') => {
      const { folder, files } = await initialFiles(at(location), {
        script: at('in/flow.ts'),
        workingFolder: at(working),
      });
      return files.map((file) => relative(folder, file));
    };
    expect(await found('in')).toEqual(['p2.csv', 'p10.csv', 'step_001_a/y.csv', 'sub/x.csv']);
    expect(await found('in', 'in')).toEqual(['p2.csv', 'p10.csv', 'sub/x.csv', 'work/x.csv']);
    expect(await found('in/*/x.csv')).toEqual(['sub/x.csv']);
    expect(await found('in/p2.csv')).toEqual(['p2.csv']);
    await expect(found('in/*.json')).rejects.toThrow('No file matches');
    await expect(found('none')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  it('read as one table, whatever their names', async () => {
    const { at } = project({ 'a#[1]*.csv': 'id,x\n1,a\n', 'b {c,d}.ndjson': '{"y":true,"id":2}\n' });
    const inputs = await initialFiles(at('in'));
    expect(await readAll(sourceOfFiles(inputs))).toMatchObject({
      names: ['id', 'x', 'y'],
      rows: [
        [1, 'a', null],
        [2, null, true],
      ],
    });
    expect((await readAll(sourceOfFiles({ ...inputs, files: [inputs.files[0]] }))).rows).toEqual([[1, 'a']]);
  });
});

describe('a child', () => {
  const start = (script: string, signal = new AbortController().signal) =>
    startChild('sh', ['-c', script], { signal, log: new Log() });

  it('keeps its output for a late reader', async () => {
    const child = start('echo out; echo err >&2');
    expect(await child.exited).toEqual({ code: 0, signal: null, lastLines: ['err'] });
    await setTimeout(20);
    expect(await text(child.stdout)).toBe('out\n');
  });

  it.each([0, 3])('leaves nothing running when it exits with %i', async (code) => {
    const child = start(`sleep 60 >/dev/null ${code ? '' : '2>&1'} & echo $!; exit ${code}`);
    const pid = await text(child.stdout);
    expect(await child.exited).toMatchObject({ code });
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  it('is killed if it ignores the request to stop', async () => {
    const controller = new AbortController();
    const child = start('trap "" TERM; sleep 60 & echo $!; wait', controller.signal);
    const { value: pid } = await child.stdout[Symbol.asyncIterator]().next();
    controller.abort();
    await expect(child.exited).rejects.toMatchObject({ code: 'ABORTED' });
    await expect.poll(() => isRunning(String(pid))).toBe(false);
  });

  it('says when its program is missing', async () => {
    const child = startChild('no-such-program', [], { signal: new AbortController().signal, log: new Log() });
    await expect(child.exited).rejects.toThrow('"no-such-program" could not be started: it was not found.');
    await child.stop();
  });
});
