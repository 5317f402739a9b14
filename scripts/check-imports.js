// Fails if a workspace imports against the layers, reaches into another, or uses a package that it doesn't declare.
import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { globSync } from 'tinyglobby';

const LAYERS = ['core', 'io', 'quality', 'pipeline', 'service', 'cli'];
const IMPORT = /(?:\bfrom |\bimport ?\(?)'([^']+)'/g;

function mayImport(workspace) {
  const [group, name] = workspace.split('/');
  if (group === 'adapters') return ['core', 'io'];
  return LAYERS.includes(name) ? LAYERS.slice(0, LAYERS.indexOf(name)) : ['core'];
}

function faultOf(file, workspace, specifier) {
  if (specifier.startsWith('node:')) return undefined;
  if (specifier.startsWith('.')) {
    return join(dirname(file), specifier).startsWith(join(workspace, 'src') + sep) ? undefined : 'leaves its workspace';
  }
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  if (name.startsWith('@decant/') && !mayImport(workspace).includes(name.split('/')[1]))
    return 'goes against the layers';
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(workspace, 'package.json'), 'utf8'));
  return name in { ...dependencies, ...devDependencies } ? undefined : 'is not among its dependencies';
}

const files = globSync('{packages,adapters}/*/src/**/*.ts');
for (const file of files) {
  const workspace = file.split('/').slice(0, 2).join('/');
  for (const [, specifier] of readFileSync(file, 'utf8').matchAll(IMPORT)) {
    const fault = faultOf(file, workspace, specifier);
    if (!fault) continue;
    console.error(`${file}: the import of ${specifier} ${fault}.`);
    process.exitCode = 1;
  }
}
console.log(`Checked the imports of ${files.length} files.`);
