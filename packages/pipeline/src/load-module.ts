import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, RunError } from '@decant/core';

const provided: Record<string, unknown> = {};

/** Has a module that users import, such as `decant`, be this very one: their classes must be ours, installed there or not. */
export function provideModule(name: string, exports: object): void {
  provided[name] = exports;
}

/** Imports TypeScript or JavaScript with no build step. */
export async function loadModule(path: string): Promise<Record<string, unknown>> {
  const { createJiti } = await import('jiti');
  const jiti = createJiti(resolve(path), {
    // So that a pipeline can name Temporal's classes without installing them.
    virtualModules: { 'temporal-polyfill': await import('temporal-polyfill'), ...provided },
    moduleCache: false,
    interopDefault: false,
    sourceMaps: true,
  });
  try {
    // `import` would try JavaScript natively first, and run it a second time if it threw.
    const options = { filename: resolve(path), async: true, forceTranspile: true };
    return (await jiti.evalModule(await readFile(path, 'utf8'), options)) as Record<string, unknown>;
  } catch (cause) {
    throw new RunError('INVALID_OPTION', `It can't be loaded: ${messageOf(cause)}`, { dataset: path, cause });
  }
}
