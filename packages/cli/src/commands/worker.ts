import type { WorkerOptions } from '@decant/service';
import { count, repeated } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { runUntilSignal, withWorkOptions } from '../service-options.ts';

export const workerCommand: CommandSpec<WorkerOptions> = {
  name: 'worker',
  summary: 'run the jobs that serve, copy and audit send to a Redis',
  examples: ['decant worker --redis redis://localhost', 'decant worker jobs --redis env:REDIS_URL --concurrency 8'],
  readsNoSource: true,
  define: (command) =>
    withWorkOptions(command)
      .requiredOption('--redis <url>', 'where the jobs are; env:NAME reads the URL from there')
      .option(
        '--allow <folder-or-url>',
        'a further folder, or a PostgreSQL URL, that copies and audits may use (repeatable)',
        repeated,
      )
      .option('--lease-seconds <seconds>', 'how long a silent worker keeps its jobs (default: 30)', count),
  run: ([folder], flags, session) =>
    runUntilSignal(session, async (onLog) => {
      const { startWorker } = await import('@decant/service');
      const worker = await startWorker({ ...flags, folder, onLog });
      await session.report({ isReady: true }, () => 'Waiting for jobs.');
      return worker;
    }),
};
