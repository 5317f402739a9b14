// biome-ignore-all lint/suspicious/noTemplateCurlyInString: specs have variables in that form
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPipelines, pipelineToMermaid } from 'decant';
import { describe, expect, test } from 'vitest';
import { specJsonSchema } from '../src/spec/json-schema.ts';
import { project, specOf } from './spec-helpers.ts';

const IDLE = '{ pipeline: [{ run: update_package }] }';
const pipelineOf = (needs: string[], run = 'update_package') =>
  JSON.stringify({ dependencies: needs, pipeline: [{ run }] });

async function mistakesIn(spec: string, files = {}) {
  const { path } = project({ ...files, 'pipeline-spec.yaml': spec });
  return (await findPipelines(path())).flatMap(({ mistakes }) =>
    mistakes.map(({ line, message }) => `${line}: ${message}`),
  );
}

describe('finding', () => {
  test('every spec below the folder is found, but none that is hidden, ignored or unpacked', async () => {
    const { path } = project({
      'pipeline-spec.yaml':
        "x-steps: &steps [{ run: update_package }]\ntop: { title: Top, schedule: { cron: '0 3 * * 1' }, pipeline: *steps }",
      'a/b/pipeline-spec.yaml': `one: ${IDLE}\ntwo: { schedule: { crontab: '@daily' }, dependencies: [one, { pipeline: ./top }], pipeline: [{ run: ...fetch }] }`,
      'fetch.py': '',
      '.dpp_spec_ignore': 'old\n',
      ...Object.fromEntries(
        ['.git', 'node_modules/x', 'a/old', 'output/top/step_001_unzip'].map((folder) => [
          `${folder}/pipeline-spec.yaml`,
          `no: ${IDLE}`,
        ]),
      ),
    });
    expect(await findPipelines(path())).toMatchObject([
      { id: './top', title: 'Top', schedule: '0 3 * * 1', line: 2, mistakes: [] },
      { id: './a/b/one', file: path('a/b/pipeline-spec.yaml'), mistakes: [] },
      { id: './a/b/two', schedule: '@daily', dependencies: ['./a/b/one', './top'], steps: ['...fetch'], mistakes: [] },
    ]);
  });

  test('each mistake has its line, and the nearest valid name', async () => {
    const spec = `main:
  shedule: { cron: '* * * * *' }
  pipeline:
    - run: downlaoder
    - run: tools.claen
    - run: dump
      parameters:
        outfile: x.zip
    - run: save
      parameters: { to: '\${NOT_SET_ANYWHERE}' }
    - run: save
      parameters: { to: x.csv, mode: replce }
    - run: sort
      parameters:
        by:
          - { field: a, oder: desc }
    - { run: sample, parameters: { first: many } }
    - { run: sample, parameters: { first: 1, every: 2 } }
    - { run: model, valdate: true }
other:
  schedule: { cron: '0 25 * * *' }
  dependencies: [mian]
  pipeline: [{ run: twice }]
`;
    expect(await mistakesIn(spec, { 'tools/clean.py': '', 'twice.py': '', 'twice.sh': '' })).toEqual([
      '2: There is no key "shedule" here. Did you mean "schedule"?',
      '4: There is no script or built-in step "downlaoder". Did you mean "downloader"?',
      '5: There is no script or built-in step "tools.claen". Did you mean "tools.clean"?',
      '7: "out-file" is missing.',
      '8: There is no key "outfile" here. Did you mean "out-file"?',
      '10: The variable NOT_SET_ANYWHERE is not set.',
      '12: "mode" must be one of create, append, replace, upsert. Did you mean "replace"?',
      '16: There is no key "oder" here. Did you mean "order"?',
      '17: "first" must be a whole number, 0 or more.',
      expect.stringMatching(/^18: .*first, random/),
      '19: There is no key "valdate" here. Did you mean "validate"?',
      expect.stringMatching(/^21: "0 25 \* \* \*" is not a schedule.*hour/),
      '22: There is no pipeline "mian". Did you mean "./main"?',
      '23: "twice" could be "twice.py", "twice.sh". Name the file.',
    ]);
  });

  test.each([
    ['a: 1\nb: [\nc: 2', /^3: /],
    [`a: ${IDLE}\na: ${IDLE}`, /^2: Map keys must be unique/],
    ['a:\n  title: &t [*t]', /^2: The alias \*t is inside what it stands for/],
    ['a:\n  title: {{ year }}', /^2: A key must be text/],
    ['- a', /^1: The file must be a mapping/],
    ['a:', /^1: "a" must be a mapping/],
    ['a: { pipeline: [] }', /^1: "pipeline" is empty/],
    [`../a: ${IDLE}`, /^1: A pipeline's name/],
    ["a: { schedule: { cron: '* * * * * *' }, pipeline: [{ run: model }] }", /needs five fields/],
    ["a: { schedule: { cron: '0 0 30 2 *' }, pipeline: [{ run: model }] }", /never comes/],
    [`a: ${pipelineOf(['b'])}\nb: ${pipelineOf(['a'])}`, /^1: .*circle: .\/a → .\/b → .\/a/],
  ])('%j is invalid', async (spec, message) => {
    expect((await mistakesIn(spec))[0]).toMatch(message);
  });

  test('a pipeline is drawn in Mermaid', async () => {
    const { path } = project({}, [['single', { slug: 'get', command: 'true' }], 'concatenate']);
    expect(await pipelineToMermaid('main', { folder: path() })).toBe(
      'flowchart LR\n  s1[["get"]]\n  s2["concatenate"]\n  s1 --> s2',
    );
  });

  test('the JSON Schema that ships is current; scripts/write-spec-schema.ts renews it', () => {
    const shipped = readFileSync(new URL('../../../pipeline-spec.schema.json', import.meta.url), 'utf8');
    expect(JSON.parse(shipped)).toEqual(specJsonSchema());
  });
});

describe('running', () => {
  const spec = `last: ${pipelineOf(['left', 'right'])}\nleft: ${pipelineOf(['base'])}\nright: ${pipelineOf(['base'])}\nbase: ${IDLE}\n`;

  test('dependencies run first, and once', async () => {
    const { runAll } = project({ 'pipeline-spec.yaml': spec });
    const idsOf = async (...args: Parameters<typeof runAll>) => (await runAll(...args)).map(({ id }) => id).join(' ');
    expect(await idsOf('./last')).toBe('./base ./left ./right ./last');
    expect(await idsOf('l%', { dependencies: false })).toBe('./left ./last');
    await expect(runAll('./lsat')).rejects.toThrow('Did you mean "./last"?');
  });

  test('a mistake in any of them stops all, and a failure only those that depend on it', async () => {
    const { runAll, write, log } = project({
      'pipeline-spec.yaml': spec.replace(pipelineOf(['base']), pipelineOf(['base'], 'crash')),
    });
    await expect(runAll('all')).rejects.toMatchObject({ name: 'InvalidSpecError', mistakes: [{ line: 2 }] });
    expect(log).toEqual([]);
    write('crash.sh', 'exit 1');
    const finished: string[] = [];
    await expect(runAll('all', { onFinished: ({ id }) => finished.push(id) })).rejects.toThrow('Step "crash"');
    expect(finished).toEqual(['./base', './right']);
    expect(log).toContain('error [] Skipped ./last, which depends on ./left.');
  });

  test('a Data Package that it depends on must exist', async () => {
    const { run } = project({
      'pipeline-spec.yaml': specOf(['update_package'], { dependencies: [{ datapackage: 'x.zip' }] }),
    });
    await expect(run()).rejects.toThrow('is not there');
  });
});

describe('variables', () => {
  test('a value is text, in YAML and in a command', async () => {
    const value = 'a\': [b] "c" $(touch made) `touch made`; {file} #\n*';
    const { run, read, path } = project({ 'in.csv': 'n\n1\n2\n' }, [
      ['load', { from: 'in.csv', limit: '${ROWS:-1}' }],
      ['derive', { fields: { target: 'v', operation: 'constant', with: '${VALUE}$${VALUE}' } }],
      ['save', { to: 'out.json' }],
      [
        'single',
        { command: "printf %s ${VALUE} \"${VALUE}\" '${VALUE}' > said.txt; sh -c 'printf %s ${VALUE}' >> said.txt" },
      ],
    ]);
    await run({ variables: { VALUE: value } });
    expect(JSON.parse(read('out.json'))).toEqual([{ n: 1, v: `${value}\${VALUE}` }]);
    expect(read('output/main/step_002_single/said.txt')).toBe(value.repeat(4));
    expect(existsSync(path('output/main/step_002_single/made'))).toBe(false);
  });

  test.each([
    ['single', { command: 'eval echo ${VALUE}' }],
    ['load', { from: 'x.db', query: "select * from t where a = '${VALUE}'" }],
  ])('%s refuses a value that would be code', async (name, parameters) => {
    const { run } = project({}, [[name, parameters]]);
    await expect(run({ variables: { VALUE: "x' or 1; --" } })).rejects.toThrow(
      'The value of VALUE would be read as code',
    );
  });

  test('a secret reaches no log, error or checkpoint, but does reach the steps after one', async () => {
    const { run, path, log, read } = project(
      { 'in.csv': 'n\n1\n', 'show.sh': 'head -1 > seen; echo "$1" >&2; exit 1' },
      [
        ['load', { from: 'in.csv' }],
        ['update_package', { homepage: 'https://example.test/${API_TOKEN}' }],
        ['single', { command: 'echo ${API_TOKEN} >&2; cp {previous_file} .' }],
        ['show', { token: '${API_TOKEN}' }],
      ],
    );
    const error = await run({ variables: { API_TOKEN: 's3cr3t' } }).catch((thrown) => thrown);
    const kept = readdirSync(path('output'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
    expect(error.message).toContain('{"token":"${API_TOKEN}"}');
    expect([...log, ...kept, error.stack, JSON.stringify(error)].join('\n')).not.toContain('s3cr3t');
    expect(read('seen')).toContain('https://example.test/s3cr3t');
  });
});

describe('checkpoints', () => {
  const ranIn = ({ steps }: { steps: readonly { name: string; isReused: boolean }[] }) =>
    steps.flatMap(({ name, isReused }) => (isReused ? [] : name)).join(' ');

  test('a cached step is skipped until its script, its parameters or its input changes', async () => {
    const stepsOf = (x: number) =>
      [
        ['load', { from: 'in.csv' }],
        ['slow', { x }, { cache: true }],
        ['dump_to_path', { 'out-path': 'out' }],
      ] as never[];
    const { run, write, read } = project(
      { 'in.csv': 'n,code,at\n1.50,"",2024-01-01 10:00:00\n,007,\n', 'slow.sh': 'cat' },
      stepsOf(1),
    );
    const dumped = () => [read('out/datapackage.json'), read('out/data/in.csv')];
    expect(ranIn(await run())).toBe('load slow dump_to_path');
    const fresh = dumped();
    expect(fresh[1]).toBe('n,code,at\n1.50,"",2024-01-01T10:00:00\n,007,\n');
    expect(ranIn(await run({ scheduled: true }))).toBe('dump_to_path');
    expect(dumped()).toEqual(fresh);
    for (const [name, content] of Object.entries({
      'slow.sh': 'cat -',
      'in.csv': 'n\n2\n',
      'pipeline-spec.yaml': specOf(stepsOf(2)),
    })) {
      write(name, content);
      expect(ranIn(await run())).toBe('load slow dump_to_path');
    }
    expect(ranIn(await run({ force: true }))).toBe('load slow dump_to_path');
  });

  test("a later step's variable neither disturbs a checkpoint nor changes what it says", async () => {
    const { run, read } = project({ 'in.csv': 'first\n1\n' }, [
      ['load', { from: 'in.csv' }, { cache: true }],
      ['save', { to: '${NAME}.csv' }],
    ]);
    await run({ variables: { NAME: 'first' } });
    expect(ranIn(await run({ variables: { NAME: 'second' } }))).toBe('save');
    expect(read('second.csv')).toBe('first\n1\n');
  });

  test("load picks among a shell step's files", async () => {
    const { run, read } = project({}, [
      ['single', { command: "printf 'n\\n1\\n' | tee a1.csv > a2.csv; head -c 9 /dev/zero > junk" }],
      ['load', { from: '{previous_dir}/a*.csv' }],
      ['save', { to: 'out.csv' }],
    ]);
    await run();
    expect(read('out.csv')).toBe('n\n1\n1\n');
  });

  test('a cached fetcher runs afresh on a schedule', async () => {
    const { run } = project({ 'fetch.sh': 'echo {}' }, [['fetch', {}, { cache: true }], 'update_package']);
    await run();
    expect([ranIn(await run()), ranIn(await run({ scheduled: true }))]).toEqual([
      'update_package',
      'fetch update_package',
    ]);
  });

  test('shell and stream steps mix, and a rerun does only what is left', async () => {
    const stepsOf = (field: string) =>
      [
        ['single', { slug: 'copy', command: 'cp {previous_file} "it\'s.csv"' }],
        ['filter', { where: { n: { gt: 1 } } }],
        ['split', { rows: 1 }],
        ['multi', { slug: 'upper', command: 'upper.sh < {file_path} > {file}' }],
        'concatenate',
        ['sort', { by: { field, order: 'desc' } }],
        ['save', { to: 'out/all.csv' }],
      ] as never[];
    const { run, write, read, path } = project(
      { 'in.csv': 'n,w\n1,a\n2,b\n3.5,c\n', 'upper.sh': '#!/bin/sh\ntr a-z A-Z' },
      stepsOf('n'),
    );
    chmodSync(path('upper.sh'), 0o755);
    mkdirSync(path('out'));
    await expect(run()).rejects.toThrow(/Step "sort".*Did you mean "N"/);
    write('pipeline-spec.yaml', specOf(stepsOf('N')));
    expect(ranIn(await run())).toBe('concatenate sort save');
    expect(read('out/all.csv')).toBe('N,W\n3.5,C\n2,B\n');
  });
});
