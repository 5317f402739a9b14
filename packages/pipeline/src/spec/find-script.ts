import { existsSync, readdirSync, statSync } from 'node:fs';
import { extname, join, parse, resolve } from 'node:path';
import { isScript } from '../executor/command.ts';

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function entriesOf(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder).map((name) => join(folder, name));
}

/** `a.b` is `a/b`, and n dots in front climb n − 1 folders. */
function placeOf(run: string, folder: string): { prefix: string; home: string; stem: string } {
  const [, dots, rest] = /^(\.*)(.*)$/s.exec(run) ?? [];
  const parts = rest.split('.');
  const stem = parts.pop() ?? '';
  const home = resolve(folder, '../'.repeat(Math.max(0, dots.length - 1)), ...parts);
  return { prefix: run.slice(0, run.length - stem.length), home, stem };
}

/** The scripts that a step's `run` may mean: by the dot notation, or else by its path. */
export function findScripts(run: string, folder: string): string[] {
  const { home, stem } = placeOf(run, folder);
  const found = entriesOf(home).filter((path) => parse(path).name === stem && isFile(path) && isScript(path));
  const literal = resolve(folder, run);
  return found.length === 0 && extname(literal) && isFile(literal) && isScript(literal) ? [literal] : found;
}

/** What `run` could have said, to mean a script in the folder that it leads to. */
export function scriptNamesNear(run: string, folder: string): string[] {
  const { prefix, home } = placeOf(run, folder);
  return entriesOf(home).flatMap((path) => (isFile(path) && isScript(path) ? [prefix + parse(path).name] : []));
}
