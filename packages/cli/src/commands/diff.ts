import { counted, grouped, listNames, printable, quote } from '@decant/core';
import { writePage } from '@decant/io';
import { type Cells, type Diff, type DiffOptions, diff, diffReport, type RowDifference } from '@decant/quality';
import { count, names } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';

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

export const diffCommand: CommandSpec<DiffOptions & ReadingFlags & { html?: string }> = {
  name: 'diff',
  summary: 'prove that two datasets hold the same values, or list what differs and exit with 1',
  examples: [
    'decant diff orders.csv shop.db#orders',
    'decant diff monday.csv tuesday.csv --key id --html changes.html',
  ],
  define: (command) =>
    command
      .argument('<a>', 'the first, or earlier, dataset')
      .argument('<b>', 'the second')
      .option('--key <fields>', 'the fields that identify a row, so that changed cells can be listed', names)
      .option(
        '--examples <rows>',
        `how many rows of each sort to list (default: ${SHOWN_ROWS}; 100 in --json and --html)`,
        count,
      )
      .option('--html <file>', 'also write a report, as one page'),
  async run([a, b], { html, ...flags }, session) {
    const result = await diff(a, b, { ...asOptions(flags), ...session.control });
    if (html !== undefined) await writePage(html, diffReport(result));
    await session.report(result, () => render(result, flags.examples ?? SHOWN_ROWS));
    session.tellNotices(result.notices);
    return result.equal;
  },
};
