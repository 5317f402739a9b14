// Installs the package outside the checkout, from the tarball that is named and from the last commit, and uses it as a user would.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const PROGRAM = `
import { audit, copy, type CopyResult, DataError, source } from 'decant';
import { registerFormat, rawBatchOf } from 'decant/adapter';
import { conformanceTests } from 'decant/testkit';

const copied: CopyResult = await copy('shop.db#orders', 'orders.json');
const { rowCount } = await audit(source('orders.json'));
// @ts-expect-error The types are real, so a wrong mode is refused.
await copy('orders.csv', 'orders.json', { mode: 'overwrite' }).catch((error) => error instanceof DataError);

// A format that is registered through one entry point is known to the other.
registerFormat({
  name: 'one',
  extensions: [],
  read: async () => ({ async *batches() { yield rawBatchOf(['n'], [[1]]); } }),
});
const own = await audit('orders.csv', { format: 'one' });
console.log(copied.rowsWritten, rowCount, own.rowCount, typeof conformanceTests);
`;

const SPEC = 'copy: { pipeline: [{ run: load, parameters: { from: orders.csv } }, { run: first }, { run: second }] }';
const EXECUTORS = {
  'first.py': 'from executor_util import ingest, spew\nspew(*ingest()[1:])\n',
  'second.js': `import { ingest, spew } from 'decant/executor';
    const { descriptor, resources } = await ingest();
    await spew(descriptor, resources);`,
};

const root = mkdtempSync(join(tmpdir(), 'decant-package-'));
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function check(name, spec) {
  const folder = join(root, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module", "private": true }');
  writeFileSync(join(folder, 'program.ts'), PROGRAM);
  copyFileSync('examples/orders.csv', join(folder, 'orders.csv'));
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--loglevel=error', spec);
  run(folder, 'node_modules/.bin/decant', 'copy', 'orders.csv', 'shop.db#orders');
  const compiler = resolve('node_modules/.bin/tsc');
  execFileSync(compiler, ['--strict', '--module', 'nodenext', '--target', 'es2022', 'program.ts'], {
    cwd: folder,
    stdio: 'inherit',
  });
  assert.equal(run(folder, process.execPath, 'program.js').trim(), '10 10 1 function');
  for (const [file, text] of Object.entries({ 'pipeline-spec.yaml': SPEC, ...EXECUTORS }))
    writeFileSync(join(folder, file), text);
  const [{ steps }] = JSON.parse(run(folder, 'node_modules/.bin/decant', 'run', './copy', '--json'));
  assert.equal(steps.at(-1).rowsOut, 10);
  assert.ok(existsSync(join(folder, 'node_modules/decant/pipeline-spec.schema.json')));
  assert.ok(existsSync(join(folder, 'node_modules/decant/dist/page.js')));
  console.log(`The package works from its ${name}.`);
}

try {
  check('tarball', resolve(process.argv[2]));
  check('repository', `git+${pathToFileURL(resolve('.'))}#${run('.', 'git', 'rev-parse', 'HEAD').trim()}`);
} finally {
  rmSync(root, { recursive: true, force: true });
}
