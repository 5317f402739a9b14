import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { concatenate, filter, multi, pipeline, single, source, split, target } from 'decant';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BINARY, decant, readAll, scratch } from '../../../test/helpers.ts';
import { isRunning, project } from './sequence-helpers.ts';

const PATIENCE = { timeout: 30_000 };

function script(...steps: string[]) {
  return `import { concatenate, multi, pipeline, single, split } from 'decant';\nexport default pipeline([${steps}]);`;
}

describe('decant run', () => {
  it('unpacks, splits and transforms, fails in the last step, and then does only what is left', async () => {
    const names = ['$(touch ran).csv', `it's "b".csv`, 'two words.csv'];
    const rows = (file: number) => [1, 2, 3].map((row) => `${file}${row},"a\nb"\n`).join('');
    const { at, write, read, list } = project(
      Object.fromEntries(names.map((name, at) => [name, `id,note\n${rows(at + 1)}`])),
    );
    execFileSync('tar', ['-czf', at('my data.tgz'), '-C', at('in'), '.']);
    write('shout', `#!/bin/sh\necho call >> '${at('calls')}'; tr ab AB < "$1"`, 0o755);
    const run = (last: string) => {
      const unpack = `single('unpack', 'tar -xzf {previous_file}')`;
      const shout = `multi('shout', 'shout {file_path} > {file}')`;
      write('flow.ts', script(unpack, 'split({ rows: 2 })', shout, 'concatenate()', `single('pack', '${last}')`));
      return decant(['run', 'flow.ts', 'my data.tgz', '--json'], { cwd: at() });
    };
    const ranIn = ({ stdout }: { stdout: string }) =>
      JSON.parse(stdout).checkpoints.flatMap(({ name, isReused }) => (isReused ? [] : [name]));

    const failed = await run('catt {previous_file} | cat > all.csv');
    expect(failed.code).toBe(1);
    expect(failed.stdout + failed.stderr).toMatch(/pack.*status 127.*catt: command not found/s);
    expect(list('output')).toContain('tmp_step_005_pack');

    const fixed = 'cat {previous_file} | cat > all.csv';
    expect(ranIn(await run(fixed))).toEqual(['pack']);
    expect(read('output/step_005_pack/all.csv')).toBe(`id,note\n${[1, 2, 3].map(rows).join('').toUpperCase()}`);
    expect(read('calls')).toBe('call\n'.repeat(6));
    expect(execFileSync('find', [at(), '-name', 'ran'], { encoding: 'utf8' })).toBe('');

    rmSync(at('output/step_003_shout'), { recursive: true });
    expect(ranIn(await run(fixed))).toEqual(['shout', 'steps', 'pack']);
  });

  it.each(['SIGINT', 'SIGKILL'] as const)('runs alone, leaves no child after %s, and then goes on', async (signal) => {
    const { at, write, read, list } = project({ a: '', b: '' });
    const hang = 'sleep 60 & echo $! > ../../pid.new; mv ../../pid.new ../../pid; wait';
    const command = `echo {file} | tee -a ../../calls >> {file}; if [ {file} = b -a ! -e ../../pid ]; then ${hang}; fi`;
    write('flow.ts', script(`multi('m', '${command}', { concurrency: 1 })`));
    const args = ['run', 'flow.ts', 'in'];
    const first = spawn(process.execPath, [BINARY, ...args], { cwd: at(), stdio: 'ignore' });
    onTestFinished(() => void first.kill('SIGKILL'));
    await expect.poll(() => existsSync(at('pid')), PATIENCE).toBe(true);

    expect(await decant(args, { cwd: at() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Another run is using'),
    });
    expect(isRunning(read('pid'))).toBe(true);
    first.kill(signal);
    expect(await once(first, 'exit')).toEqual(signal === 'SIGINT' ? [130, null] : [null, signal]);
    await expect.poll(() => isRunning(read('pid')), PATIENCE).toBe(false);

    expect(await decant(args, { cwd: at() })).toMatchObject({ code: 0 });
    expect([read('calls'), read('output/step_001_m/b')]).toEqual(['a\nb\nb\n', 'b\n']);
    expect(list('output').filter((name) => /^(tmp|\.)/.test(name))).toEqual([]);
  });

  it("doesn't download again because the current folder has changed", async () => {
    const { at, write, read } = project();
    write('flow.ts', script(`single('fetch', 'echo call >> ../../calls')`));
    for (let run = 0; run < 2; run++) await decant(['run', 'flow.ts'], { cwd: at() });
    expect(read('calls')).toBe('call\n');
  });

  it('runs the example', async () => {
    const { at } = project();
    const cwd = fileURLToPath(new URL('../../../examples/shell-steps', import.meta.url));
    expect(await decant(['run', 'pipeline.ts', 'access.log', '--folder', at('out')], { cwd })).toMatchObject({
      code: 0,
    });
    const { rows } = await readAll(at('out/step_005_load/site.db'), { select: ['status', 'speed'] });
    expect(rows.join(' ')).toBe('200,fast 201,fast 404,fast 500,slow 200,slow');
  });
});

describe('shell and stream steps', () => {
  const line = (id: number) =>
    `${id},${id}.50,00${id},"1,00${id % 10}.0",3${id % 2}/01/2024,${id % 3 ? 'TRUE' : 'N/A'},"a\n""b"""\n`;
  const text = `id,price,code,big,day,flag,note\n${Array.from({ length: 25 }, (_, id) => line(25 - id)).join('')}`;

  it('give back the rows of a split file in their order, with their spelling', async () => {
    const { at, read } = project({ 'a.csv': text });
    const steps = [split({ rows: 2 }), multi('copy', 'cp {file_path} .'), concatenate()];
    const keep = single('keep', 'cp {previous_file} all.csv');
    await pipeline([...steps, keep], { folder: at('out') }).run(at('in/a.csv'));
    expect(read('out/step_004_keep/all.csv')).toBe(text);
  });

  it("heed the source's options in split, and refuse those that a command can't", async () => {
    const { at, read, list } = project({ 'a.csv': Buffer.from('name\nRené\n', 'latin1'), 'b.csv': '' });
    const options = { folder: at('out'), read: { encoding: 'latin1' } };
    await pipeline([split({ rows: 1 })], options).run(at('in/a.csv'));
    expect(read('out/step_001_split/a_00001.csv')).toBe('name\nRené\n');
    const command = [single('s', 'cat {previous_file}')];
    await expect(pipeline(command, options).run(at('in/a.csv'))).rejects.toThrow('encoding would have no effect');
    await expect(pipeline(command, { folder: at('out') }).run(at('in'))).rejects.toThrow('has 2 files');
    expect(list('out')).toEqual(['step_001_split']);
  });

  it('mix, from a source to a target', async () => {
    const { at, read } = project({ 'a.ndjson': '{"n":3}\n{"n":1}\n{"n":2}\n{"n":4}\n' });
    const mixed = pipeline(
      [
        source(at('in/a.ndjson')),
        filter(({ n }) => n !== 4),
        single('sort', '{ head -1 {previous_file}; tail -n +2 {previous_file} | sort -n; } > sorted.csv'),
        ({ n }) => ({ n, twice: Number(n) * 2 }),
        target(at('result.csv'), { mode: 'replace' }),
      ],
      { folder: at('out') },
    );
    for (let run = 0; run < 2; run++) {
      await mixed.run();
      expect(read('result.csv')).toBe('n,twice\n1,2\n2,4\n3,6\n');
      rmSync(at('result.csv'));
    }
  });
});

it('values come back from a command as they went in, and a target beside the input is not read as input', async () => {
  const path = scratch({
    'in.ndjson': '{"code":"123","n":1}\n{"code":"N/A","n":2}\n{"code":null,"n":null}\n{"code":"7","n":3}\n',
    'p.ts': `import { concatenate, multi, pipeline, split, target } from 'decant';
      const steps = [split({ rows: 2 }), concatenate(), multi('same', 'cp {file_path} {file}')];
      export default pipeline([...steps, target('out.ndjson', { mode: 'replace' })]);`,
  });
  for (let run = 0; run < 2; run++) {
    const { code, stderr } = await decant(['run', 'p.ts', '--log-file', 'run.log'], { cwd: path() });
    expect(code, stderr).toBe(0);
    expect(readFileSync(path('out.ndjson'), 'utf8')).toBe(readFileSync(path('in.ndjson'), 'utf8'));
  }
});
