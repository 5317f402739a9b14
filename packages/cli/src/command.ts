import { type Command, Option } from 'commander';
import { withReadingOptions, withReshapeOptions } from './reading-options.ts';
import type { Session } from './session.ts';

/** A command of the program. `run` gives false if the data failed. */
export interface CommandSpec<Flags> {
  readonly name: string;
  readonly summary: string;
  readonly examples: readonly string[];
  /** It takes none of the reading options. */
  readonly readsNoSource?: boolean;
  /** It takes `--exclude`, `--rename` and `--names`. */
  readonly reshapes?: boolean;
  /** Adds its arguments and its own options. */
  define(command: Command): void;
  run(locations: string[], flags: Flags, session: Session): Promise<boolean>;
}

export function examplesHelp(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`;
}

export function addCommand(program: Command, spec: CommandSpec<never>): Command {
  const command = program.command(spec.name).description(spec.summary);
  spec.define(command);
  if (spec.reshapes) withReshapeOptions(command);
  const levels = new Option('--log-level <level>', 'warn and above leave out notices; debug adds stack traces');
  return (spec.readsNoSource ? command : withReadingOptions(command))
    .optionsGroup('Output:')
    .option('--json', 'print what the SDK returns')
    .addOption(levels.choices(['debug', 'info', 'warn', 'error', 'status', 'silent']))
    .addHelpText('after', examplesHelp(spec.examples));
}
