import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DOUBLE_DIGITS, given, quote, RunError } from '@decant/core';
import type { Pipeline, RunOptions } from '@decant/pipeline';
import { asOptions } from '../reading-options.ts';
import type { Session } from '../session.ts';
import type { RunFlags } from './run.ts';

/** By its methods, because the file may have imported another installation of Decant. */
function isPipeline(value: unknown): value is Pipeline {
  return typeof value === 'object' && value !== null && 'run' in value && 'mermaid' in value;
}

async function loadPipeline(file: string): Promise<Pipeline> {
  if (!existsSync(file)) throw new RunError('NOT_FOUND', 'There is no such file.', { dataset: file });
  const { loadModule } = await import('@decant/pipeline');
  const exported = (await loadModule(file)).default;
  if (isPipeline(exported)) return exported;
  throw new RunError('INVALID_OPTION', 'Its default export is not a pipeline.', {
    dataset: file,
    hint: 'End it with: export default pipeline([…]);',
  });
}

/** Nothing if it is no number, or has more digits than a double keeps. */
function numberIn(text: string): number | undefined {
  const number = Number(text);
  const isExact = text.replace(/\D/g, '').length <= DOUBLE_DIGITS || String(number) === text;
  return text.trim() !== '' && Number.isFinite(number) && isExact ? number : undefined;
}

/** A variable whose default is a number or a boolean is given as one. */
function typedVar(name: string, text: string, fallback: unknown): unknown {
  if (typeof fallback === 'number' && numberIn(text) !== undefined) return numberIn(text);
  if (typeof fallback === 'boolean' && /^(true|false)$/i.test(text)) return /^true$/i.test(text);
  if (typeof fallback !== 'number' && typeof fallback !== 'boolean') return text;
  throw new RunError('INVALID_OPTION', `The variable ${quote(name)} must be a ${typeof fallback}, like its default.`);
}

/** With nothing left to wait for, Node would end the process without a word. */
async function unlessStalled<T>(signal: AbortSignal | undefined, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stalled = new AbortController();
  const stop = (): void => stalled.abort();
  process.once('beforeExit', stop);
  try {
    return await run(AbortSignal.any(signal ? [signal, stalled.signal] : [stalled.signal]));
  } catch (cause) {
    if (!stalled.signal.aborted) throw cause;
    throw new RunError('INVALID_STATE', 'A step is waiting for a promise that nothing will settle.', { cause });
  } finally {
    process.off('beforeExit', stop);
  }
}

/** Runs the pipeline that a TypeScript or JavaScript file exports. */
export async function runScript(
  file: string,
  source: string | undefined,
  flags: RunFlags,
  session: Session,
): Promise<void> {
  const { var: texts = {}, source: sources, mermaid, ...rest } = flags;
  const { resume, force, scheduled, folder, onError, saveFormat, logFile, printData, printSql, ...reading } = rest;
  const loaded = await loadPipeline(file);
  if (mermaid) return session.print(loaded.mermaid(source));
  const vars = Object.entries(texts).map(([name, text]) => [name, typedVar(name, text, loaded.options.vars?.[name])]);
  const options: RunOptions = given({
    ...{ source, sources, resume, force, scheduled, folder, onError, saveFormat, logFile, printData, printSql },
    vars: Object.fromEntries(vars),
    read: asOptions(reading),
    script: resolve(file),
    logLevel: session.flags.logLevel ?? loaded.options.logLevel ?? (session.flags.json ? 'silent' : 'info'),
  });
  const result = await unlessStalled(session.control.signal, (signal) => loaded.run({ ...options, signal }));
  await session.report(result, () => '');
}
