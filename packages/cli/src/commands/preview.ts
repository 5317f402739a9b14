import { isNumeric, type Preview, type PreviewOptions, preview } from '@decant/core';
import { shown } from '@decant/quality';
import { count } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import { drawTable } from '../terminal/table.ts';

function render({ fields, rows }: Preview): Promise<string> {
  const columns = fields.map(({ name, type }, index) => ({
    heading: [name, type],
    cells: rows.map((row) => shown(row[index])),
    alignsRight: isNumeric(type),
  }));
  return drawTable(columns, (hidden) => `Not shown: ${hidden}. Choose fields with --select.`);
}

export const previewCommand: CommandSpec<PreviewOptions & ReadingFlags> = {
  name: 'preview',
  summary: 'show the first rows, at once, whatever the size',
  examples: ['decant preview orders.csv', 'decant preview shop.db#orders -n 50 --select id,price'],
  define: (command) =>
    command.argument('<source>', 'what to show').option('-n, --rows <rows>', 'how many rows (default: 10)', count),
  async run([from], flags, session) {
    const result = await preview(from, { ...asOptions(flags), ...session.control });
    await session.report(result, () => render(result));
    session.tellNotices(result.notices);
    return true;
  },
};
