import { grouped, messageOf } from '@decant/core';
import type { StepStats } from './graph/meter.ts';
import type { Log } from './log.ts';

const COUNTS = ['errors', 'warnings', 'dropped'] as const;

/** The steps' figures as a table. Counts that are all zero are left out. */
function statsTable(steps: readonly StepStats[]): string {
  const counts = COUNTS.filter((count) => steps.some((step) => step[count] > 0));
  const rows = [
    ['step', 'rows in', 'rows out', 'seconds', ...counts],
    ...steps.map((step) => [
      step.phase === undefined ? step.name : `${step.phase}: ${step.name}`,
      grouped(step.rowsIn),
      grouped(step.rowsOut),
      step.seconds.toFixed(2),
      ...counts.map((count) => grouped(step[count])),
    ]),
  ];
  const widths = rows[0].map((_, index) => Math.max(...rows.map((row) => row[index].length)));
  const cell = (text: string, index: number): string =>
    index === 0 ? text.padEnd(widths[0]) : text.padStart(widths[index]);
  return rows.map((row) => row.map(cell).join('  ')).join('\n');
}

/** Logs a run's start, and then its figures or its error. */
export async function reported<Result extends { readonly steps: readonly StepStats[] }>(
  name: string,
  log: Log,
  run: () => Promise<Result>,
): Promise<Result & { readonly seconds: number }> {
  const started = performance.now();
  log.report(`Running ${name}.`);
  try {
    const result = await run();
    const seconds = Math.round(performance.now() - started) / 1000;
    if (result.steps.length > 0) log.report(statsTable(result.steps));
    log.report(`Finished ${name} in ${seconds.toFixed(1)} s.`);
    return { seconds, ...result };
  } catch (error) {
    log.record('error', messageOf(error));
    throw error;
  }
}
