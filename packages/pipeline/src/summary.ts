import { grouped } from '@decant/core';
import type { StepStats } from './graph/meter.ts';

const COUNTS = ['errors', 'warnings', 'dropped'] as const;

/** The steps' figures as a table. Counts that are all zero are left out. */
export function statsTable(steps: readonly StepStats[]): string {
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
