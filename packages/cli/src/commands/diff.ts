import { statSync } from 'node:fs';
import { counted, grouped, listNames, printable, quote, RunError } from '@decant/core';
import { writePage } from '@decant/io';
import { type Cells, type Diff, type DiffOptions, diff, diffReport, type RowDifference } from '@decant/quality';
import { count, names } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import type { Session } from '../session.ts';

const SHOWN_ROWS = 20;

function cellText(text: string | null): string {
  return text === null ? 'null' : /^(?!null$)[\w.:+-]{1,60}$/.test(text) ? text : quote(text);
}

function cellsText(cells: Cells): string {
  return Object.entries(cells)
    .map(([name, text]) => `${name}=${cellText(text)}`)
    .join(' ');
}

function render(result: Diff, most: number): string {
  const { a, b, key, addedCount, removedCount, changedCount } = result;
  if (result.equal) return printable(`${a.dataset} and ${b.dataset} hold the same ${counted(a.rowCount, 'row')}.`);
  const rowLines = (sign: string, rows: readonly RowDifference[], unit: string): string[] =>
    rows
      .slice(0, most)
      .map(
        (row) => `${sign} ${unit} ${row.position}${row.count > 1 ? ` (×${row.count})` : ''}: ${cellsText(row.cells)}`,
      );
  const changeLines = result.changed.slice(0, most).map(({ key: cells, cells: changes }) => {
    const parts = changes.map(({ field, from, to }) => `${field} ${cellText(from)} → ${cellText(to)}`);
    return `~ ${cellsText(cells)}: ${parts.join(', ')}`;
  });
  const counts = [
    `${grouped(addedCount)} added`,
    `${grouped(removedCount)} removed`,
    key.length > 0 && `${grouped(changedCount)} changed`,
  ];
  const lines = [
    ...[a, b].map(({ dataset, ownFields }) => ownFields.length > 0 && `Only ${dataset} has ${listNames(ownFields)}.`),
    ...rowLines('-', result.removed, a.unit),
    ...rowLines('+', result.added, b.unit),
    ...changeLines,
    `Rows: ${counts.filter(Boolean).join(', ')}, ${grouped(result.unchangedCount)} the same.`,
    Math.max(addedCount, removedCount, changedCount) > most && 'To list more, use --examples.',
    key.length === 0 && addedCount > 0 && removedCount > 0 && 'To see which cells changed, use --key.',
  ];
  return lines.flatMap((line) => (line ? [printable(line)] : [])).join('\n');
}

type DiffFlags = DiffOptions & ReadingFlags & { html?: string; phase?: string };

async function comparePhases(
  folder: string,
  { html, phase, examples, ...others }: DiffFlags,
  session: Session,
): Promise<boolean> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new RunError('INVALID_OPTION', "A diff takes two datasets, or a pipeline's working folder alone.");
  if (Object.keys(others).length > 0)
    throw new RunError('INVALID_OPTION', 'A working folder takes only --phase, --examples and --html.', {
      hint: 'To compare datasets, name two.',
    });
  const { diffPhases } = await import('@decant/pipeline');
  const diffs = await diffPhases(folder, { phase, examples, signal: session.control.signal });
  if (html !== undefined && diffs.length > 1)
    throw new RunError('INVALID_OPTION', 'A report is of one phase.', { hint: 'Name it with --phase.' });
  if (html !== undefined) await writePage(html, diffReport(diffs[0]));
  await session.report(diffs, () =>
    diffs.map((each) => `Phase ${each.phase}\n${render(each, examples ?? SHOWN_ROWS)}`).join('\n\n'),
  );
  return diffs.every(({ equal }) => equal);
}

export const diffCommand: CommandSpec<DiffFlags> = {
  name: 'diff',
  summary: 'prove that two datasets hold the same values, or list what differs and exit with 1',
  examples: [
    'decant diff orders.csv shop.db#orders',
    'decant diff monday.csv tuesday.csv --key id --html changes.html',
    'decant diff output --phase Clean',
  ],
  reshapes: true,
  define: (command) =>
    command
      .argument('<a>', "the first, or earlier, dataset; or alone, a pipeline's working folder")
      .argument('[b]', 'the second')
      .option('--key <fields>', 'the fields that identify a row, so that changed cells can be listed', names)
      .option(
        '--examples <rows>',
        `how many rows of each sort to list (default: ${SHOWN_ROWS}; 100 in --json and --html)`,
        count,
      )
      .option('--phase <name>', 'in a working folder, only this phase')
      .option('--html <file>', 'also write a report, as one page'),
  async run([a, b], all, session) {
    if (b === undefined) return comparePhases(a, all, session);
    const { html, phase, ...flags } = all;
    if (phase !== undefined) throw new RunError('INVALID_OPTION', '--phase is for a working folder, named alone.');
    const result = await diff(a, b, { ...asOptions(flags), ...session.control });
    if (html !== undefined) await writePage(html, diffReport(result));
    await session.report(result, () => render(result, flags.examples ?? SHOWN_ROWS));
    session.tellNotices(result.notices);
    return result.equal;
  },
};
