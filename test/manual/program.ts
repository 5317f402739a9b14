import { Command } from 'commander';
import { addCommand } from '../../packages/cli/src/command.ts';
import { COMMANDS } from '../../packages/cli/src/main.ts';

export const SPECS = await Promise.all(Object.values(COMMANDS).map((load) => load()));

/** The real commands and options, with no action behind them. */
export function newProgram() {
  const program = new Command('decant').exitOverride().configureOutput({ writeErr() {} });
  for (const spec of SPECS) addCommand(program, spec);
  return program;
}

/** The command that these arguments call, with its operands and options. It throws if they are wrong. */
export function parse(args: string[]) {
  return newProgram()
    .parse(args, { from: 'user' })
    .commands.find((command) => command.name() === args[0]);
}
