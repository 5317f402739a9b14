import { rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { collect, readAll } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { sourceOfFiles } from '../src/sequence/files.ts';
import { LineReader } from '../src/shell/line-reader.ts';
import { multi, single, split } from '../src/shell/steps.ts';
import { project } from './sequence-helpers.ts';

const AWKWARD = ['two  words.txt', `it's "q".txt`, '$(touch ran) `touch ran`;&*\\n.txt', 'line\nbreak {file}.txt'];
const awkward = () => project(Object.fromEntries(AWKWARD.map((name) => [name, 'x\n'])));
const each = (content: (name: string) => string) => Object.fromEntries(AWKWARD.map((name) => [name, content(name)]));

describe('tokens', () => {
  it.each([
    'cat {file_path} > {file}',
    'grep -v watch {file_path} > {file}',
    'cat "{file_path}" > "{file}"',
    "cat '{input_file}' > '{file_name}'",
    "cat {previous_dir}/{file} > $'{file_name_without_extension}'.txt",
    'echo "$(cat "{input_dir}/{file}")" > ./{file} # it\'s {file}',
    "# don't\necho `cat {previous_file}` > {file}",
    `awk '{ print > "{file}" }' {file_path}`,
    `sh -c 'cat {file_path} > "{file}"'`,
    `bash -ec "cat '{file_path}' > {file}"`,
    "cat <<'END' > /dev/null\nit's\nEND\ncat {file_path} > {file}",
    'test $(( $(wc -l < {file_path}) + (1 << 1) )) = 3 && cp "$DECANT_FILE_PATH" {file}',
  ])('name the file in %s', async (command) => {
    expect(await awkward().output(multi('m', command))).toEqual(each(() => 'x\n'));
  });

  it.each([
    `printf '%s\\n' "<{file}>" > {file}`,
    `awk '{ if (NR) { print "<{file}>" } }' {file_path} > {file}`,
    'cat > {file} <<END\n<{file}>\nEND',
  ])('give the name as text in %s', async (command) => {
    expect(await awkward().output(multi('m', command))).toEqual(each((name) => `<${name}>\n`));
  });

  it.each([
    `node -e 'console.log("{file}")'`,
    `awk '{ system("echo {file}") }' {file_path}`,
    "sed 's/x/{file}/' {file_path}",
    'eval echo {file}',
    'echo "echo {file}" | sh',
    "cat <<'END'\n{file}\nEND",
    'sh <<END\necho {file}\nEND',
  ])('take only a plain name in %s', async (command) => {
    const step = single('s', `{ ${command}\n} > out`);
    expect(await project({ 'plain-1.txt': 'x\n' }).output(step)).toEqual({ out: 'plain-1.txt\n' });
    await expect(project({ [AWKWARD[2]]: 'x\n' }).run([step])).rejects.toThrow('would be read as code');
  });

  it.each([
    ['cat <<END > out\n END\n{file}\nEND', " END\nit's $HOME\n"],
    [`echo "$(case a in a) echo '{file}';; esac)" '{file}' > out`, "it's $HOME it's $HOME\n"],
  ])('are quoted rightly in %j', async (command, out) => {
    expect(await project({ "it's $HOME": 'x\n' }).output(single('s', command))).toEqual({ out });
  });

  it('are never options', async () => {
    const output = await project({ '--help': 'x\n' }).output(multi('m', 'cp {file_path} {file}; cp "{file}" a{file}'));
    expect(output).toEqual({ '--help': 'x\n', 'a--help': 'x\n' });
  });

  it("leave the shell's own braces alone", async () => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is bash's
    const step = single('s', "file=f; echo ${file} {a,b} {{file}} '{files}' > out");
    expect(await project().output(step)).toEqual({ out: 'f a b {file} {files}\n' });
  });

  it('are checked', async () => {
    expect(() => single('s', 'cat {previus_file}')).toThrow('{previus_file}, which is not a token');
    expect(() => multi('m', 'true', { concurrency: 0 })).toThrow('concurrency');
    expect(() => single('s', 'true', { cach: false } as never)).toThrow('no option "cach"');
    await expect(project().run([single('s', 'true', { uses: ['gone'] })])).rejects.toThrow(
      'gone: There is no such file',
    );
    expect(() => single('s', '')).toThrow('needs a slug and a command');
    await expect(awkward().run([single('s', 'cat {previous_file}')])).rejects.toThrow('has 4 files');
    await expect(project({}).run([single('s', 'cat {previous_file}')])).rejects.toThrow('there is none');
  });
});

describe('a command', () => {
  it.each([
    'sh -c "exit 3" | cat',
    'sh -c "exit 3" | yes | head -1; true',
    'sh -c "exit 3" | cat && true',
    '(sh -c "exit 3" | cat); true',
    'x=$(sh -c "exit 3" | cat); true',
    'f() { sh -c "exit 3" | cat; }; f | cat',
    'trap true EXIT; sh -c "exit 3" | cat',
    'for i in 1 2; do sh -c "exit 3" | cat; done',
    'sh -c "exit 3" | cat; exit 0',
    'sh -c "exit 3"\ntrue',
    'sh -c "exit 3" | true',
    'f() { sh -c "exit 3" | cat; }; f; true',
    'sh -c "exit 3" | cat & wait $!',
    'sh -c "exit 3" | cat && true\ntrue',
    'x=$(sh -c "exit 3"; echo y)',
    'sort <(sh -c "exit 3") > out',
    'echo y | tee >(cat; exit 3) > out',
  ])('fails in %s', async (command) => {
    await expect(project().run([single('s', command)])).rejects.toThrow('Step "s": The command exited with status 3');
  });

  it.each([
    'yes | head -1 > out',
    'yes | cat | head -1 > tmp && mv tmp out',
    'if yes | grep -q y; then echo y > out; fi',
    'yes | head -1 > out || echo n > out',
    'false | cat || echo y > out',
    '{ false || true; } | cat; x=$(yes | head -1); echo $x > out',
    'while true; do echo y; done | head -1 > out',
    '[[ y =~ x|y || -z y ]] && echo "y || n" | cut -c1 > out',
    ...(lacks('python3') ? [] : [`python3 -c 'while True: print("y")' | head -1 > out`]),
    'head -1 <(yes) > out',
    'set -euo pipefail; yes | head -1 > out',
    'if echo a | grep b | cat; then :; else echo y > out; fi',
    '{ false | cat; } || echo y > out',
    'false | while read line; do :; done || echo y > out',
    'false | cat && echo n > out || echo y > out',
    'echo a | grep -q b && echo n > out\necho y > out',
    'set +e; false | cat; echo y > out',
    'set +o pipefail; false | cat; echo y > out',
    'false || echo $? | tr 1 y > out',
    'x=$(cat <<END | tr n y && :\nn\nEND\n); echo $x > out',
    'f() { echo y | cat; }; export -f f; bash -ec f > out',
    'cat; echo y > out',
    'echo y > >(sleep 0.1; cat > out)',
    'rm -rf .decant; mkdir d && cd $_ && echo y > ../out',
  ])('succeeds in %s', async (command) => {
    expect(await project().output(single('s', command))).toEqual({ out: 'y\n' });
  });

  it('keeps a log, without passwords', async () => {
    const { run, read } = project();
    const failing = run([single('s', 'echo postgres://me:hunter2@db/x; echo oops >&2; exit 4')]);
    await expect(failing).rejects.toThrow('status 4: oops');
    const log = read('work/tmp_step_001_s/.decant/log');
    for (const line of [
      'command: echo postgres://me:***@db/x',
      'stdout: postgres',
      'stderr: oops',
      'status: 4',
      'duration: ',
    ])
      expect(log).toContain(line);
    expect(log).not.toContain('hunter2');
  });

  it('finds decant and local scripts, and reruns when one of those changes', async () => {
    const { write, ran, read, at } = project();
    write('tool', '#!/bin/sh\necho 1', 0o755);
    for (const name of ['my lib.awk', 'up.sh', 'fed.txt', 'lookup.csv']) write(name, '');
    const command = `tool; awk -f "{script_dir}/my lib.awk" {previous_file}; sh ../../up.sh < ${at('fed.txt')}
      date | tee -a ${at('runs.log')}`;
    const steps = [single('v', 'decant --version > v'), single('s', command, { uses: ['lookup.csv'] })];
    await ran(steps);
    expect(read('work/step_001_v/v').trim()).toBe(manifest.version);
    expect(await ran(steps)).toEqual([]);
    for (const name of ['tool', 'my lib.awk', 'up.sh', 'fed.txt', 'lookup.csv']) {
      write(name, `${read(name)}\n`);
      expect(await ran(steps), name).toEqual(['s']);
    }
  });

  it('runs afresh on a schedule if it reads no file, and always without a cache', async () => {
    const { ran } = project();
    const steps = [single('a', 'cp {previous_file} .'), single('b', 'echo > b'), single('c', 'ls {previous_dir}')];
    await ran(steps);
    expect(await ran(steps)).toEqual([]);
    expect(await ran(steps, { scheduled: true })).toEqual(['b', 'c']);
    expect(await ran([steps[0], steps[1], single('c', 'ls {previous_dir}', { cache: false })])).toEqual(['c']);
  });
});

describe('multi', () => {
  it('runs files at the same time, and keeps their folders', async () => {
    const { output, at, lines } = project({ 'a/x': '1', 'b/x': '2' });
    const meet = `touch ${at()}/$(cat {file_path}); until [ -e ${at('1')} -a -e ${at('2')} ]; do sleep 0.01; done`;
    expect(await output(multi('m', `${meet}; cp {file_path} .`, { concurrency: 2 }))).toEqual({
      'a/x': '1',
      'b/x': '2',
    });
    expect(lines).toContain('2 of 2 files (100%)');
  });

  it('reruns only the files that are left, changed or whose output is gone', async () => {
    const { run, output, write, read, at, list } = project({ a: 'ok', b: 'ok', c: 'ok', d: 'bad', e: 'ok' });
    const step = multi('m', 'echo {file} >> ../../calls; echo x >> {file}; grep -q ok {file_path}', { concurrency: 1 });
    await expect(run([step])).rejects.toThrow('Step "m", d: The command exited with status 1.');
    expect(list('work/tmp_step_001_m')).toEqual(['a', 'b', 'c', 'tmp_failed']);
    write('in/d', 'ok');
    write('in/b', 'ok too');
    rmSync(at('work/tmp_step_001_m/c'));
    expect(await output(step)).toEqual({ a: 'x\n', b: 'x\n', c: 'x\n', d: 'x\n', e: 'x\n' });
    expect(read('calls').replaceAll('\n', '')).toBe('abcdbcde');
    expect(list()).toEqual(['step_001_m']);
  });

  it('refuses to overwrite the output of another file', async () => {
    await expect(awkward().run([multi('m', 'cp {file_path} out')])).rejects.toThrow('wrote "out" for another file too');
  });
});

describe('split', () => {
  it('cuts between records and repeats the header', async () => {
    const header = 'id;"the\r\nnote"\r\n';
    const { output } = project({
      'a.csv': `${header}1;"x\r\ny"\r\n2;5" nail\r\n3;"""q""\n"\r\n4;007\r\n5;"end\nof it"`,
      'b.ndjson.gz': gzipSync('{"a":1.50}\n{"a":"\\n"}\n\n{"b": 3}\n'),
      'c.jsonl': '["id","name"]\n[1,"a"]\n[2,"b"]\n[3,"c"]\n',
      'none.csv': 'id,name\n',
    });
    expect(await output(split({ rows: 2 }))).toEqual({
      'a_00001.csv': `${header}1;"x\r\ny"\r\n2;5" nail\r\n`,
      'a_00002.csv': `${header}3;"""q""\n"\r\n4;007\r\n`,
      'a_00003.csv': `${header}5;"end\nof it"`,
      'b_00001.ndjson': '{"a":1.50}\n{"a":"\\n"}\n\n',
      'b_00002.ndjson': '{"b": 3}\n',
      'c_00001.jsonl': '["id","name"]\n[1,"a"]\n[2,"b"]\n',
      'c_00002.jsonl': '["id","name"]\n[3,"c"]\n',
      'none_00001.csv': 'id,name\n',
    });
  });

  it('leaves out a title and totals, and says so', async () => {
    const { output, lines } = project({ 'a.csv': 'Sales of 2024\n\nitem,n\na,1\nb,2\nc,4\nTotal,7\n' });
    expect(Object.values(await output(split({ rows: 2 })))).toEqual(['item,n\na,1\nb,2\n', 'item,n\nc,4\n']);
    expect(lines.join()).toMatch(/total/i);
  });

  it('refuses what it cannot cut', async () => {
    expect(() => split({ rows: 0 })).toThrow('rows must be');
    const run = (files: Record<string, string>) => project(files).run([split({ rows: 1 })]);
    await expect(run({ 'a.json': '[{"a":1},\n{"a":2}]' })).rejects.toThrow('Only CSV');
    await expect(run({ 'a.ndjson': '{"a":1}\n{"a":2}{"a":3}' })).rejects.toThrow('Only CSV');
    await expect(run({ 'a.json': '{"data":[{"a":1},{"a":2}]}' })).rejects.toThrow('Only CSV');
    await expect(run({ 'a.csv': 'a,b\n1,2\n3,4,5\n6,7\n' })).rejects.toThrow('a.csv, line 3');
  });

  it('makes parts that read as the whole did, however little there is to guess from', async () => {
    const texts = ['', '""', '1', '1.50', '007', 'a;b', 'a|b', ' y', "'q'", '"a,b"', '"l\nm"', 'Total', 'c0', 'a\tb'];
    const table = fc.integer({ min: 1, max: 3 }).chain((width) => {
      const row = fc.array(fc.constantFrom(...texts), { minLength: width, maxLength: width });
      return fc.array(row, { minLength: 8 }).map((rows) => [['c0', 'c1', 'c2'].slice(0, width), ...rows]);
    });
    const property = fc.asyncProperty(table, fc.integer({ min: 1, max: 3 }), async (lines, rows) => {
      const { at, run } = project({ 'a.csv': lines.map((cells) => `${cells}\n`).join('') });
      const whole = await readAll(at('in/a.csv')).catch(() => fc.pre(false) as never);
      const [parts] = await run([split({ rows })]);
      expect((await readAll(sourceOfFiles(parts))).rows).toEqual(whole.rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('reads a short last part as the first, once a command has changed their header', async () => {
    const { run } = project({ 'a.csv': 'n,note\n1,a\n2,b\n3,c\n4,a;b;c\n' });
    const [, parts] = await run([split({ rows: 3 }), multi('m', 'cut -d, -f2 {file_path} > {file}')]);
    expect((await readAll(sourceOfFiles(parts))).rows.flat()).toEqual(['a', 'b', 'c', 'a;b;c']);
  });

  it('counts lines wherever the chunks end', async () => {
    const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', '\r', '\n'), maxLength: 4 }));
    const property = fc.asyncProperty(chunks, async (texts) => {
      const stream = (async function* () {
        for (const text of texts) yield Buffer.from(text);
      })();
      const reader = new LineReader(stream, true);
      for (const [index, line] of (texts.join('').match(/a*(\r\n?|\n)|a+/g) ?? []).entries()) {
        expect(Buffer.concat(await collect(reader.upTo(index + 2))).toString()).toBe(line);
      }
    });
    await fc.assert(property, { seed: 1 });
  });
});
