import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fromBytes, type ReadOptions, type SourceStream, source } from 'decant';
import { onTestFinished } from 'vitest';

export const BINARY = fileURLToPath(new URL('../bin/decant.js', import.meta.url));

/** A folder that is removed when the test ends. Gives a function from file names to paths. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'decant-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return (name = '') => join(folder, name);
}

export async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Everything that a source holds and says. */
export async function readAll(from: string | SourceStream, options: ReadOptions = {}) {
  const input = typeof from === 'string' ? source(from, options) : from;
  const rows = await collect(input.rows());
  const { fields, notices, facts } = input;
  const names = fields.map(({ name }) => name);
  return {
    rows,
    fields,
    names,
    types: fields.map(({ type }) => type),
    notices,
    codes: notices.map(({ code }) => code),
    facts,
  };
}

export function readText(content: string | Uint8Array, options: ReadOptions & { name?: string } = {}) {
  return readAll(fromBytes(content, { name: 'data.csv', ...options }));
}

/** Runs the built command line. */
export function decant(args: string[], options: { cwd?: string; input?: string; env?: Record<string, string> } = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const settings = { cwd: options.cwd, env: { ...process.env, ...options.env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [BINARY, ...args], settings, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(options.input);
  });
}
