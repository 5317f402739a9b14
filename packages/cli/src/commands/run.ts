import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { DOUBLE_DIGITS, given, quote, RunError } from '@decant/core';
import type { Pipeline, RunOptions } from '@decant/pipeline';
import { Option } from 'commander';
import { count, settings } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import type { Session } from '../session.ts';
import { runSpecs } from './run-specs.ts';

const SCRIPT = /^\.[cm]?[jt]s$/;

export interface RunFlags
  extends ReadingFlags,
    Pick<
      RunOptions,
      'resume' | 'force' | 'scheduled' | 'folder' | 'onError' | 'saveFormat' | 'logFile' | 'printData' | 'printSql'
    > {
  var?: Record<string, string>;
  source?: Record<string, string>;
  mermaid?: boolean;
}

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

async function runScript(file: string, source: string | undefined, flags: RunFlags, session: Session): Promise<void> {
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

export const runCommand: CommandSpec<RunFlags> = {
  name: 'run',
  summary: 'run a pipeline: a TypeScript or JavaScript file, or one of pipeline-spec.yaml; with none, list those',
  examples: [
    'decant run clean.ts orders.csv',
    'decant run clean.ts orders.csv --var region=EU --resume',
    'decant run ./nightly',
  ],
  define: (command) =>
    command
      .argument('[pipeline]', 'a .ts or .js file whose default export is a pipeline, the id of a spec, or all')
      .argument('[source]', 'what the pipeline reads, in place of any source that it begins with')
      .option('--var <name=value>', 'a variable for the steps (repeatable)', settings)
      .option('--source <name=location>', 'an extra source (repeatable)', settings)
      .addOption(
        new Option('--on-error <policy>', 'what becomes of a row that fails').choices([
          'collect',
          'warn',
          'drop',
          'stop',
        ]),
      )
      .optionsGroup('Checkpoints:')
      .option('--resume', 'skip the phases whose checkpoints are still good')
      .option('--force', 'reuse no checkpoint, not even of a command')
      .option('--scheduled', 'as from cron: steps whose input is not a file run afresh')
      .option('--folder <folder>', 'the working folder (default: output)')
      .addOption(new Option('--save-format <format>', "of the phases' outputs").choices(['csv', 'json']))
      .optionsGroup('Looking inside:')
      .option('--mermaid', 'print the pipeline as a flowchart, and run nothing')
      .option('--print-data [rows]', 'log the rows that leave each step: all, or so many', count)
      .option('--print-sql', 'log the SQL that runs')
      .option('--log-file <file>', 'append the log to a file too'),
  async run([name, source], flags, session) {
    await session.loadSdk();
    if (name !== undefined && SCRIPT.test(extname(name))) await runScript(name, source, flags, session);
    else await runSpecs(name, source, flags, session);
    return true;
  },
};
