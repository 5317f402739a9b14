import { extname } from 'node:path';
import type { RunOptions } from '@decant/pipeline';
import { Option } from 'commander';
import { count, settings } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import type { ReadingFlags } from '../reading-options.ts';
import { runScript } from './run-script.ts';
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
