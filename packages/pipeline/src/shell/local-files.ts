import { open, stat } from 'node:fs/promises';
import { extname, isAbsolute, join, resolve } from 'node:path';
import { SCRIPT_EXTENSION, scriptFiles } from '../sequence/script-files.ts';
import type { Site } from '../sequence/task.ts';
import type { CommandStep } from './steps.ts';
import { replaceTokens } from './tokens.ts';

/** A word, with the `<` or `>` before it. */
const WORD = /([<>]?)\s*((?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>()`="'])+)/g;

async function isScript(path: string, mode: number): Promise<boolean> {
  if (SCRIPT_EXTENSION.test(extname(path)) || (extname(path) === '' && mode & 0o111)) return true;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2).finally(() => file.close());
  return buffer.toString() === '#!';
}

/** Each word, and the words inside its quotes, which may be a script of their own. */
function* wordsOf(text: string): Generator<{ word: string; redirection: string }> {
  for (const [, redirection, raw] of text.matchAll(WORD)) {
    const word = raw.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3');
    yield { word, redirection };
    if (word !== raw && redirection === '') yield* wordsOf(word);
  }
}

/** The command with this for `{script_dir}`, and a NUL for any other token. */
function withScriptFolder(command: string, folder: string): string {
  const filled = replaceTokens(command, (fact) => (fact === 'script_dir' ? folder : '\0'));
  return filled.replace(/\$\{?DECANT_SCRIPT_DIR\}?/g, folder);
}

/** The paths that a command has as `{script_dir}/name`. */
export function pathsNamedBy({ command }: CommandStep, scriptFolder: string): string[] {
  const words = [...wordsOf(withScriptFolder(command, '\0script'))].map(({ word }) => word);
  return words.flatMap((word) => /^\0script\/([^#]+)/.exec(word)?.[1] ?? []).map((name) => resolve(scriptFolder, name));
}

/**
 * The hashes of the scripts that a command names and their imports, of what it reads with `<`, and of what it says it uses. Any other file
 * that it names may be one that it writes.
 */
export async function localDigests(step: CommandStep, scriptFolder: string, site: Site): Promise<string[]> {
  const digests: string[] = [];
  for (const path of step.uses ?? []) digests.push(await site.digestOf(resolve(scriptFolder, path)));
  for (const { word, redirection } of wordsOf(withScriptFolder(step.command, '.'))) {
    if (redirection === '>' || word.includes('\0')) continue;
    const paths = isAbsolute(word) ? [word] : [join(scriptFolder, word)];
    if (word.startsWith('../')) paths.push(join(site.folder, word));
    for (const path of paths) {
      // Most words are no path at all.
      const stats = await stat(path).catch(() => undefined);
      if (!stats?.isFile()) continue;
      const files = (await isScript(path, stats.mode)) ? await scriptFiles(path) : redirection === '<' ? [path] : [];
      for (const file of files) digests.push(await site.digestOf(file));
    }
  }
  return digests;
}
