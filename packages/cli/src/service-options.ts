// What `serve` and `worker` share.
import { once } from 'node:events';
import type { WorkOptions } from '@decant/service';
import type { Command } from 'commander';
import { count } from './arguments.ts';
import type { Session } from './session.ts';

export function withWorkOptions(command: Command): Command {
  return command
    .argument('[folder]', 'where the pipeline-spec.yaml files are (default: the current folder)')
    .option('--concurrency <jobs>', 'how many jobs of each kind run at once on this machine (default: 2)', count)
    .option('--drain-seconds <seconds>', 'how long running jobs get after SIGTERM (default: 30)', count);
}

/** Starts a server or a worker with its log on standard error, and closes it at the first signal. */
export async function runUntilSignal(
  session: Session,
  start: (onLog: NonNullable<WorkOptions['onLog']>) => Promise<{ close(): Promise<void> }>,
): Promise<boolean> {
  const { LOG_LEVELS, logLine } = await import('@decant/pipeline');
  const { json, logLevel = 'info' } = session.flags;
  const running = await start((entry) => {
    if (LOG_LEVELS.indexOf(entry.level) < LOG_LEVELS.indexOf(logLevel)) return;
    session.print(json ? JSON.stringify(entry) : `${entry.time} ${logLine(entry)}`, process.stderr);
  });
  const { signal } = session.control;
  if (signal && !signal.aborted) await once(signal, 'abort');
  session.tell('Stopping when the running jobs have ended. The same signal again stops at once.');
  await running.close();
  return true;
}
