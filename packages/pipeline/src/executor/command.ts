// How a script is started.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { delimiter, extname } from 'node:path';
import { installedPath } from '../installed-path.ts';

const FOR_NODE = /\.[cm]?[jt]s$/;
const INTERPRETERS: Readonly<Record<string, string | undefined>> = {
  '.py': 'python3',
  '.sh': 'bash',
  '.rb': 'ruby',
  '.pl': 'perl',
  '.php': 'php',
  '.r': 'Rscript',
};
const LONGEST_SHEBANG = 256;

/** The program of its `#!` line, and that program's arguments. With this, the file need not be executable. */
function shebangOf(path: string): string[] | undefined {
  const start = Buffer.alloc(LONGEST_SHEBANG);
  const file = openSync(path, 'r');
  try {
    const line = /^#!(.+)/.exec(start.toString('utf8', 0, readSync(file, start)))?.[1];
    return line?.trim().split(/\s+/);
  } finally {
    closeSync(file);
  }
}

function interpreterOf(path: string): string[] | undefined {
  const usual = INTERPRETERS[extname(path).toLowerCase()];
  return shebangOf(path) ?? (usual === undefined ? undefined : [usual]);
}

export function isScript(path: string): boolean {
  return FOR_NODE.test(path) || interpreterOf(path) !== undefined;
}

/** Told from its text, for an executor that was imported to find out would begin to run. */
export function isStepModule(path: string): boolean {
  return FOR_NODE.test(path) && /(^|;)\s*export\s+(default\b|\{[^}]*\bdefault\b)/m.test(readFileSync(path, 'utf8'));
}

export function commandFor(path: string): string[] {
  if (!FOR_NODE.test(path)) return [...(interpreterOf(path) ?? []), path];
  const needsHost = /ts$/.test(path) || /['"]decant(\/executor)?['"]/.test(readFileSync(path, 'utf8'));
  return [process.execPath, ...(needsHost ? [installedPath('dist/executor-host.mjs')] : []), path];
}

/** Puts `executor_util` on Python's path. */
export function withLibraries(env: Readonly<Record<string, string>>): Record<string, string> {
  const paths = [installedPath('python'), env.PYTHONPATH ?? process.env.PYTHONPATH];
  return { PYTHONDONTWRITEBYTECODE: '1', ...env, PYTHONPATH: paths.filter(Boolean).join(delimiter) };
}
