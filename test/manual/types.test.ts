// These go by the declarations in dist, as an editor would, so they need `npm run build`.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { BLOCKS } from './pages.ts';
import { GIVENS, moduleOf } from './programs-in-blocks.ts';

const OPTIONS: ts.CompilerOptions = {
  strict: true,
  exactOptionalPropertyTypes: true,
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2022,
  lib: ['lib.es2022.d.ts'],
  allowJs: true,
  allowImportingTsExtensions: true,
  noEmit: true,
};
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const ENTRIES: string[] = Object.values(exports).flatMap(({ types }) => (types ? [resolve(types)] : []));

// They are said to lie among the examples, so that `decant` and an example's name resolve.
const blocks = BLOCKS.filter((block) => block.language === 'ts' && !block.mark?.includes('/'));
const texts = new Map(
  blocks.map((block) => [resolve(`examples/${block.place.replace(/\W/g, '-')}.ts`), moduleOf(block)]),
);
const givens = Object.entries(GIVENS).map(([name, type]) => `declare const ${name}: ${type};`);
texts.set(resolve('examples/givens.d.ts'), givens.join('\n'));
const examples = [...texts.keys(), ...globSync('examples/**/*.ts', { absolute: true })];

const host = ts.createCompilerHost(OPTIONS);
host.readFile = (path) => texts.get(path) ?? ts.sys.readFile(path);
const program = ts.createProgram([...examples, ...ENTRIES], OPTIONS, host);

function faultsIn(paths: string[]) {
  const files = paths.map((path) => program.getSourceFile(path));
  const faults = files.flatMap((file) => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ]);
  return ts.formatDiagnostics(faults, host);
}

test('every TypeScript example compiles, strictly', () => {
  expect(blocks.length).toBeGreaterThan(20);
  expect(faultsIn(examples)).toBe('');
});

test('so do the declarations, for those who leave skipLibCheck off', () => {
  const paths = program.getSourceFiles().map(({ fileName }) => fileName);
  expect(faultsIn(paths.filter((path) => path.startsWith(resolve('dist'))))).toBe('');
});

test.each(ENTRIES)('every name and option that %s exports has its documentation', (entry) => {
  const checker = program.getTypeChecker();
  const isBare = (symbol: ts.Symbol) => symbol.getDocumentationComment(checker).length === 0;
  const bare = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry))).flatMap((name) => {
    const symbol = name.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(name) : name;
    const options = name.name.endsWith('Options') ? checker.getDeclaredTypeOfSymbol(symbol).getProperties() : [];
    return [
      ...(isBare(symbol) ? [name.name] : []),
      ...options.filter(isBare).map((each) => `${name.name}.${each.name}`),
    ];
  });
  expect(bare).toEqual([]);
});
