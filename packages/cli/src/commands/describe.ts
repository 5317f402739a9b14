import {
  counted,
  type DescribedField,
  type DescribeOptions,
  type Description,
  type Dialect,
  describe,
  grouped,
  listNames,
  namesOf,
  printable,
  quote,
  RunError,
  shellWord,
  stringifyJson,
  toTableSchema,
} from '@decant/core';
import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import { drawTable } from '../terminal/table.ts';

const LINE_ENDS: Readonly<Record<string, string>> = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' };

function dialectFacts(dialect: Dialect): (string | false)[] {
  const { delimiter, escape: escapeMark, comment, encoding, byteOrderMark, lineEnd } = dialect;
  return [
    delimiter ? `delimiter ${quote(delimiter)}` : 'one column',
    dialect.quote ? `quote ${dialect.quote}` : 'no quotes',
    escapeMark !== dialect.quote && `escape ${escapeMark}`,
    comment !== undefined && `comments ${quote(comment)}`,
    `${LINE_ENDS[lineEnd]} line ends`,
    byteOrderMark ? `${encoding} with a byte order mark` : encoding,
  ];
}

function headline({ dataset, rowCount, fields, format, dialect, headerLines }: Description): string {
  const header = headerLines?.length ? `header on line ${headerLines.join(' and ')}` : 'no header';
  const facts = [format, ...(dialect ? dialectFacts(dialect) : []), headerLines && header].filter(Boolean);
  const size = `${dataset}: ${counted(rowCount, 'row')}, ${counted(fields.length, 'field')}`;
  return [size, facts.join(', ')]
    .map((line) => printable(line))
    .join('\n')
    .trimEnd();
}

function detailsOf({ reason, nativeType, primaryKey, nullable, missingValues, description }: DescribedField): string {
  const details = [
    nativeType && reason !== 'pinned' ? `declared as ${nativeType}` : reason,
    primaryKey ? 'primary key' : nullable === false && 'not null',
    missingValues?.length && `null for ${listNames(missingValues)}`,
    description,
  ];
  return details.filter(Boolean).join('; ');
}

async function renderDataset(description: Description): Promise<string> {
  const { fields } = description;
  const table = await drawTable([
    { heading: ['field'], cells: namesOf(fields) },
    { heading: ['type'], cells: fields.map(({ type }) => type) },
    { heading: ['why'], cells: fields.map(detailsOf), runsOn: true },
  ]);
  return `${headline(description)}\n\n${table}`;
}

function renderStore(datasets: readonly Description[]): Promise<string> {
  return drawTable([
    { heading: ['dataset'], cells: datasets.map(({ name, dataset }) => name ?? dataset) },
    { heading: ['rows'], cells: datasets.map(({ rowCount }) => grouped(rowCount)), alignsRight: true },
    { heading: ['fields'], cells: datasets.map(({ fields }) => listNames(namesOf(fields))), runsOn: true },
  ]);
}

export const describeCommand: CommandSpec<DescribeOptions & ReadingFlags & { to?: 'schema' }> = {
  name: 'describe',
  summary: 'show the fields, types and dialect, judged from every value; for a store, its datasets',
  examples: [
    'decant describe orders.csv',
    'decant describe shop.db',
    'decant describe orders.csv --to schema > orders.json',
  ],
  define: (command) =>
    command
      .argument('<source>', 'what to describe')
      .addOption(new Option('--to <format>', 'print a Table Schema, for --schema').choices(['schema'])),
  async run([from], { to, ...flags }, session) {
    const result = await describe(from, { ...asOptions(flags), ...session.control });
    const datasets = result.datasets?.length === 1 ? undefined : result.datasets;
    if (to && datasets && result.fields.length === 0) {
      throw new RunError('AMBIGUOUS_DATASET', 'A schema describes one dataset.', {
        hint: `Name one, as in ${shellWord(datasets[0].dataset)}.`,
      });
    }
    if (to) session.print(stringifyJson(toTableSchema(result.fields), '  '));
    else await session.report(result, () => (datasets ? renderStore(datasets) : renderDataset(result)));
    session.tellNotices(result.notices);
    return true;
  },
};
