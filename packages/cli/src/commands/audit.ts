import { counted, grouped, printable, RunError } from '@decant/core';
import { writePage } from '@decant/io';
import {
  type Audit,
  type AuditOptions,
  audit,
  auditReport,
  estimated,
  type FieldSummary,
  junitReport,
  rounded,
  shown,
  suggestChecks,
} from '@decant/quality';
import type { CommandSpec } from '../command.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import { type RedisFlags, withRedisOptions, workersOf } from '../redis-options.ts';
import { checkLines } from '../terminal/check-lines.ts';
import { sparkline } from '../terminal/sparkline.ts';
import { drawTable, type TableColumn } from '../terminal/table.ts';

interface AuditFlags extends AuditOptions, ReadingFlags, RedisFlags {
  html?: string;
  junit?: string;
  suggest?: boolean;
}

async function render({ dataset, rowCount, schema, fields, findings, checks }: Audit): Promise<string> {
  const column = (heading: string, cellOf: (summary: FieldSummary) => string, alignsRight = false): TableColumn => ({
    heading: [heading],
    cells: fields.map(cellOf),
    alignsRight,
  });
  const columns = [
    column('field', ({ name }) => name),
    column('type', ({ type }) => type),
    column('nulls', ({ nullCount }) => grouped(nullCount), true),
    column('empty', ({ emptyCount }) => grouped(emptyCount), true),
    column('distinct', ({ distinctCount, distinctExact }) => estimated(grouped(distinctCount), distinctExact), true),
    column('min', ({ min }) => shown(min)),
    column('max', ({ max }) => shown(max)),
    column('mean', ({ mean }) => rounded(mean), true),
    column('spread', ({ histogram, topValues }) => sparkline((histogram ?? topValues).map(({ count }) => count))),
  ];
  const parts = [
    printable(`${dataset}: ${counted(rowCount, 'row')}, ${counted(schema.fields.length, 'field')}`),
    fields.length > 0 &&
      (await drawTable(columns, (hidden) => `Not shown: ${hidden}. A wider terminal, --json or --html has them.`)),
    findings.map(({ field, message }) => printable(`${field}: ${message}`)).join('\n'),
    checkLines(checks),
  ];
  return parts.filter(Boolean).join('\n\n');
}

export const auditCommand: CommandSpec<AuditFlags> = {
  name: 'audit',
  summary: 'show the statistics of every field and what stands out in them, and run checks',
  examples: [
    'decant audit orders.csv --html report.html',
    'decant audit orders.csv --suggest > checks.yaml',
    'decant audit shop.db#orders --check checks.yaml --junit results.xml',
  ],
  reshapes: true,
  define: (command) =>
    withRedisOptions(
      command
        .argument('<source>', 'what to audit')
        .option('--check <file>', 'run these checks, or any Table Schema; a failure exits with 1')
        .option('--checks-only', 'run the checks and gather no statistics, which is faster')
        .option('--allow-empty', 'let the checks pass with no rows')
        .option('--suggest', 'print a starting file of checks, in place of the table')
        .option('--html <file>', 'also write a report, as one page')
        .option('--junit <file>', 'also write the outcome of the checks, for a CI server'),
    ),
  async run([from], { html, junit, suggest, ...flags }, session) {
    if (junit !== undefined && flags.check === undefined)
      throw new RunError('INVALID_OPTION', '--junit needs --check.');
    if (flags.checksOnly && (suggest || html !== undefined))
      throw new RunError('INVALID_OPTION', '--suggest and --html need the statistics that --checks-only leaves out.');
    const options = { ...asOptions(flags), ...session.control };
    const workers = workersOf(flags, session);
    const result = workers
      ? await (await import('@decant/service')).auditOnWorkers(from, { ...options, ...workers })
      : await audit(from, options);
    if (html !== undefined) await writePage(html, auditReport(result));
    if (junit !== undefined) await writePage(junit, junitReport(result));
    if (suggest) {
      const checks = suggestChecks(result);
      await session.report(checks, async () => (await import('yaml')).stringify(checks).trimEnd());
    } else await session.report(result, () => render(result));
    session.tellNotices(result.notices);
    return result.passed;
  },
};
