import { constants } from 'node:os';
import { inspect } from 'node:util';
import { DataError, DecantError, messageOf, printable, RunError, redact, stringifyJson } from '@decant/core';
import { Command, CommanderError } from 'commander';
import { addCommand, type CommandSpec, examplesHelp } from './command.ts';
import { withAdvice } from './foreign-flags.ts';
import { type OutputFlags, Session } from './session.ts';

/** Only the one that is named is loaded, so that each starts fast. */
export const COMMANDS: Readonly<Record<string, () => Promise<CommandSpec<never>>>> = {
  copy: async () => (await import('./commands/copy.ts')).copyCommand,
  preview: async () => (await import('./commands/preview.ts')).previewCommand,
  describe: async () => (await import('./commands/describe.ts')).describeCommand,
  audit: async () => (await import('./commands/audit.ts')).auditCommand,
  diff: async () => (await import('./commands/diff.ts')).diffCommand,
  run: async () => (await import('./commands/run.ts')).runCommand,
  serve: async () => (await import('./commands/serve.ts')).serveCommand,
  worker: async () => (await import('./commands/worker.ts')).workerCommand,
};
const EXIT = { done: 0, dataFailed: 1, couldNotRun: 2 };

/** The first signal lets the run undo its work. A second ends the process as usual. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => controller.abort(name));
  return controller.signal;
}

function errorText(error: unknown, { json, logLevel }: OutputFlags): string {
  if (logLevel === 'debug') return inspect(error);
  const hasLines = error instanceof DecantError && (error.code === 'CHECK_FAILED' || 'mistakes' in error);
  if (!json) return `error: ${hasLines ? error.message : printable(messageOf(error))}`;
  return stringifyJson({ error: error instanceof DecantError ? error.toJSON() : { message: messageOf(error) } }, '  ');
}

/** Commander repeats what it could not understand, which may be a URL with its password. */
function usageErrorText(message: string, json: boolean): string {
  const text = printable(redact(withAdvice(message)), '\n');
  return json ? `${errorText(new RunError('INVALID_OPTION', text.replace('error: ', '').trim()), { json })}\n` : text;
}

async function run(spec: CommandSpec<never>, command: Command, loadSdk: Session['loadSdk']): Promise<number> {
  const { json, logLevel, ...flags } = command.opts<OutputFlags>();
  const signal = abortOnSignals();
  const session = new Session({ json, logLevel }, signal, loadSdk);
  try {
    return (await spec.run(command.args, flags as never, session)) ? EXIT.done : EXIT.dataFailed;
  } catch (error) {
    session.print(errorText(error, session.flags), process.stderr);
    // A stalled pipe or server may still hold the process open.
    if (signal.aborted) process.exit(128 + constants.signals[signal.reason as NodeJS.Signals]);
    return error instanceof DataError ? EXIT.dataFailed : EXIT.couldNotRun;
  }
}

/** Runs a command line, and gives its exit code. */
export async function main(args: readonly string[], version: string, loadSdk: Session['loadSdk']): Promise<number> {
  let exitCode = EXIT.done;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code !== 'EPIPE') process.exitCode = EXIT.couldNotRun;
    });
  }
  const loaders = Object.hasOwn(COMMANDS, args[0]) ? [COMMANDS[args[0]]] : Object.values(COMMANDS);
  const specs = await Promise.all(loaders.map((load) => load()));
  const program = new Command('decant')
    .description('Moves tables between stores without changing a value, and tells you what is in them.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(usageErrorText(message, args.includes('--json'))) })
    .addHelpText('after', examplesHelp(specs.map(({ examples }) => examples[0])));
  for (const spec of specs) {
    const command = addCommand(program, spec).action(async () => {
      exitCode = await run(spec, command, loadSdk);
    });
  }
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.done : EXIT.couldNotRun;
  }
}
