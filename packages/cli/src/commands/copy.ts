import { counted, type LoadPlan, printable, WRITE_MODES } from '@decant/core';
import { type CopyOptions, type CopyResult, copy } from '@decant/quality';
import { Option } from 'commander';
import { count, names } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { refuseExpandedGlob } from '../expanded-glob.ts';
import { asOptions, type ReadingFlags } from '../reading-options.ts';
import { type RedisFlags, withRedisOptions, workersOf } from '../redis-options.ts';
import { checkLines } from '../terminal/check-lines.ts';

function planText({ target, mode, exists, statements }: LoadPlan): string {
  const action = exists ? { append: 'append to', upsert: 'upsert into' }[mode as string] : 'create';
  return [`Would ${action ?? mode} ${printable(target)}.`, ...statements].join('\n');
}

function summaryOf({ datasets }: CopyResult, rejects: CopyOptions['rejects']): string {
  const lines = datasets.map(({ source, targets, since, rowsWritten, rowsRejected }) => {
    if (targets.length === 0) return `Passed over ${source}, which has no fields.`;
    const window = since ? ` (${since.field} from ${since.value})` : '';
    const setAside = rowsRejected > 0 && rejects ? `, and set ${counted(rowsRejected, 'bad row')} aside` : '';
    return `Copied ${counted(rowsWritten, 'row')} from ${source}${window} to ${targets.join(', ')}${setAside}.`;
  });
  return lines.map((line) => printable(line)).join('\n');
}

export const copyCommand: CommandSpec<CopyOptions & ReadingFlags & RedisFlags> = {
  name: 'copy',
  summary: 'copy a table, or a whole store, to one or more targets: all or nothing',
  examples: [
    'decant copy orders.csv shop.db#orders',
    "decant copy 'logs/*.ndjson.gz' events.csv --select at,user --rejects bad.csv",
    'decant copy shop.db#orders - --to ndjson',
    'decant copy shop.db postgres://localhost/shop',
    'decant copy env:SHOP#orders shop.db --incremental updated_at',
  ],
  reshapes: true,
  define: (command) =>
    withRedisOptions(
      command
        .argument('<source>', 'a file, a glob, - for standard input, or STORE#DATASET')
        .argument('<target...>', 'a file, - for standard output, or STORE#DATASET')
        .optionsGroup('Writing:')
        .addOption(
          new Option('--mode <mode>', 'create, the default, refuses a dataset that exists').choices(WRITE_MODES),
        )
        .option('--key <fields>', 'the fields that identify a row', names)
        .option('--to <format>', "the targets' format; also excel-csv, for opening in a spreadsheet")
        .option('--to-delimiter <text>', 'what separates the cells of a new CSV target')
        .option('--check <file>', 'commit only if these checks pass; with --rejects, set failing rows aside')
        .option('--rejects <location>', 'set bad rows aside here, and copy the rest')
        .option('--max-rejects <rows>', 'with more bad rows than this, write nothing', count)
        .option('--allow-empty', 'allow rows to be replaced with none, and checks to pass with none')
        .optionsGroup('Databases:')
        .option('--only <datasets>', 'of a whole store, only these', names)
        .option('--evolve', 'add and widen columns to fit the rows')
        .option('--incremental <field>', "upsert only the rows at or past the target's greatest value of this field")
        .option('--overlap <window>', 'how far before that value to start (default: 1h, or 1000)')
        .option('--delete-missing', 'delete the rows that the source no longer has')
        .option('--dry-run', 'print the plan, and write nothing'),
    ),
  async run([from, ...targets], flags, session) {
    refuseExpandedGlob(from, targets);
    const isToStdout = [...targets, flags.rejects].some((to) => to === '-' || to === '/dev/stdout') && !flags.dryRun;
    // A bar would be drawn among the rows.
    const control = isToStdout && process.stdout.isTTY ? { signal: session.control.signal } : session.control;
    const options = { ...asOptions(flags), ...control };
    const workers = workersOf(flags, session);
    const result = workers
      ? await (await import('@decant/service')).copyOnWorkers(from, targets, { ...options, ...workers })
      : await copy(from, targets, options);
    session.tellNotices(result.notices);
    session.tell(checkLines(result.checks));
    const plans = result.datasets.flatMap((dataset) => dataset.plans ?? []);
    await session.report(result, () => plans.map(planText).join('\n\n'), isToStdout ? process.stderr : process.stdout);
    const goesWithoutSaying = targets.every((to) => to === '-') && result.rowsRejected === 0;
    if (!flags.dryRun && !goesWithoutSaying) session.tell(summaryOf(result, flags.rejects));
    return true;
  },
};
