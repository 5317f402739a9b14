// The files that make up a script, so that a checkpoint is stale when a helper changes. They are told from its text.
import { readFile, stat } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';

export const SCRIPT_EXTENSION = /^\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|pm|php|lua|r|jl|awk|sed|jq|mlr|sql|xslt?|jar)$/i;

/** Anything larger is a program's binary or a bundle. */
const LONGEST_SOURCE = 1 << 20;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|.+)/gm;
const RELATIVE_IMPORT = /\b(?:(?:from|import|require)[\s(]*['"](?=\.)|require_relative[\s(]*['"])([^'"\n]+)/g;
const IMPLIED_ENDINGS = ['', '.ts', '.js', '.mjs', '.cjs', '.json', '.rb', '/index.ts', '/index.js'];

/** `from a.b import c` may read `a/__init__.py`, `a/b.py`, `a/b/c.py` and so on. */
function* pythonImports(text: string, own: string, root: string): Generator<string> {
  for (const [, dots, from = '', names] of text.matchAll(PYTHON_IMPORT)) {
    for (const name of names.match(/[\w.]+|\*/g) ?? []) {
      let path = dots ? join(own, '../'.repeat(dots.length - 1)) : root;
      for (const part of `${from}.${name}`.split('.').filter(Boolean)) {
        path = join(path, part);
        yield* [`${path}.py`, join(path, '__init__.py')];
      }
    }
  }
}

function* candidatesIn(text: string, own: string, root: string): Generator<string> {
  yield* pythonImports(text, own, root);
  for (const [, name] of text.matchAll(RELATIVE_IMPORT)) {
    yield* [...IMPLIED_ENDINGS.map((ending) => name + ending), name.replace(/js$/, 'ts')].map((each) =>
      join(own, each),
    );
  }
  // As in `source "$(dirname "$0")/common.sh"`, or in a call of another script.
  for (const [word] of text.matchAll(/[\p{L}\p{N}_./-]+/gu)) {
    if (SCRIPT_EXTENSION.test(extname(word))) yield* [join(own, word), join(root, word)];
  }
}

/** A script, and the local modules and scripts that it imports or names, directly or not. */
export async function scriptFiles(script: string): Promise<string[]> {
  const files: string[] = [];
  const candidates = new Set([script]);
  for (const path of candidates) {
    // Most candidates are no file at all.
    const stats = await stat(path).catch(() => undefined);
    if (!stats?.isFile()) continue;
    files.push(path);
    if (stats.size > LONGEST_SOURCE) continue;
    for (const each of candidatesIn(await readFile(path, 'utf8'), dirname(path), dirname(script))) candidates.add(each);
  }
  return files;
}
