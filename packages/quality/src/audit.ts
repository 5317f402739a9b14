import {
  type BadRowSummary,
  type Control,
  checkReshapeOptions,
  type Notice,
  type ReadOptions,
  type ReshapeOptions,
  RunError,
  reshaped,
  reshapingSteps,
  runSteps,
  type SourceLike,
  SourceStream,
  startSteps,
  type TableSchema,
  toTableSchema,
  withGuess,
  withSource,
} from '@decant/core';
import type { CheckResult, Checks } from './checks/check.ts';
import { Checker } from './checks/checker.ts';
import { type LoadedChecks, loadChecks } from './checks/load.ts';
import { type Finding, findingsOf } from './findings.ts';
import { type Probes, probing } from './probe.ts';
import { RowTally } from './row-tally.ts';
import type { FieldSummary } from './statistics/summary.ts';
import { TableStatistics } from './threads/table-statistics.ts';

/** How `audit` reads its source, and what it checks. */
export interface AuditOptions extends ReadOptions, ReshapeOptions, Control {
  /** Checks to run. A failure is in the result, and is not thrown. */
  check?: Checks;
  /** Runs the checks and gathers no statistics, which is faster. `fields` and `findings` are then empty. */
  checksOnly?: boolean;
  /** Lets the checks pass with no rows. */
  allowEmpty?: boolean;
  /** Probes of your own, which see the same rows. */
  probes?: Probes;
}

/** What `audit` found. */
export interface Audit {
  readonly dataset: string;
  /** Good rows. */
  readonly rowCount: number;
  /** What the `lines` in it count. */
  readonly unit: 'line' | 'row';
  /** False if a check failed that is not only a warning. */
  readonly passed: boolean;
  /** The statistics of each. */
  readonly fields: readonly FieldSummary[];
  /** What stands out in the statistics. */
  readonly findings: readonly Finding[];
  readonly checks: readonly CheckResult[];
  readonly badRows: BadRowSummary;
  /** The fields, as a Table Schema. */
  readonly schema: TableSchema;
  readonly notices: readonly Notice[];
}

interface Job {
  readonly control: Control;
  readonly expectedRows: () => number;
  readonly loaded: LoadedChecks | undefined;
  readonly checksOnly: boolean | undefined;
  readonly allowEmpty: boolean | undefined;
  readonly probes: Probes;
  readonly reshaping: ReshapeOptions;
}

/** The statistics of every field, what is remarkable in them, and the outcome of any checks. */
export async function audit(from: SourceLike, options: AuditOptions = {}): Promise<Audit> {
  const {
    signal,
    onProgress,
    check,
    checksOnly,
    allowEmpty,
    probes = {},
    exclude,
    rename,
    names,
    ...reading
  } = options;
  checkReshapeOptions(options);
  if (checksOnly && check === undefined) throw new RunError('INVALID_OPTION', '--checks-only needs --check.');
  const loaded = check === undefined ? undefined : await loadChecks(check);
  let expectedRows = 0;
  const control: Control = {
    signal,
    onProgress(progress) {
      if (progress.fraction) expectedRows = progress.rows / progress.fraction;
      onProgress?.(progress);
    },
  };
  const job: Job = {
    control,
    expectedRows: () => expectedRows,
    loaded,
    checksOnly,
    allowEmpty,
    probes,
    reshaping: { exclude, rename, names },
  };
  // Statistics can start over if the first rows mislead. Checks and probes may run the caller's code, which can't.
  // Others may be reading a stream that the caller made, and a guess is one reading.
  const mayGuess = !loaded && Object.keys(probes).length === 0 && !(from instanceof SourceStream);
  return withSource(from, reading, (input) =>
    mayGuess ? withGuess(input, control, () => auditRows(input, job)) : auditRows(input, job),
  );
}

async function auditRows(input: SourceStream, job: Job): Promise<Audit> {
  const { control, expectedRows, loaded, allowEmpty, probes } = job;
  const { signal } = control;
  await input.initialize(control);
  const steps = startSteps(reshapingSteps(job.reshaping), input.fields);
  const fields = steps.at(-1)?.fields ?? input.fields;
  const statistics = new TableStatistics(job.checksOnly ? [] : fields);
  const ownProbes = probing(probes).start(fields);
  const checker =
    loaded && new Checker(loaded.checks, fields, { checked: input, folder: loaded.folder, signal, allowEmpty });
  const rows = new RowTally();
  try {
    for await (const batch of runSteps(input.batches({ ...control, badRows: 'keep' }), steps)) {
      rows.add(batch);
      statistics.expect(Math.max(expectedRows(), rows.rowCount));
      await statistics.probe(batch);
      await ownProbes.process(batch);
      await checker?.process(batch);
    }
    const audited = await auditOf(input, rows, await statistics.summaries(), checker?.results());
    // After a guess, the fields' sizes are known only now.
    return { ...audited, schema: toTableSchema(reshaped(input.fields, job.reshaping).fields) };
  } finally {
    statistics.close();
    checker?.close();
  }
}

export async function auditOf(
  input: SourceStream,
  { rowCount, unit, badRows }: RowTally,
  fields: readonly FieldSummary[],
  checks: readonly CheckResult[] = [],
): Promise<Audit> {
  return {
    dataset: (await input.names()).label,
    rowCount,
    unit,
    passed: checks.every(({ status }) => status !== 'failed'),
    fields,
    findings: fields.flatMap((summary) => findingsOf(summary, unit)),
    checks,
    badRows: badRows.summary,
    schema: toTableSchema(input.fields),
    notices: [...input.notices, ...badRows.notices],
  };
}
