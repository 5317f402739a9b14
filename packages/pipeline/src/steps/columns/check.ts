import { existsSync, readFileSync } from 'node:fs';
import { runSteps, type SourceStream, type StepRun } from '@decant/core';
import {
  type Check,
  Checker,
  CheckFailedError,
  type CheckResult,
  type ChecksDocument,
  describeCheck,
  loadChecks,
} from '@decant/quality';
import type { AnyRow, FieldName, FieldNames, Operator } from '../../graph/operator.ts';
import { checkOptionNames } from '../check-options.ts';

/** A check whose field names are those of the pipeline's row. */
export interface RowCheck<Row = AnyRow> extends Check {
  field?: FieldName<Row>;
  primaryKey?: FieldNames<Row>;
  uniqueKey?: FieldNames<Row>;
}

/** The options of `check`. */
export interface CheckStepOptions {
  /** Otherwise it fails if no rows come. */
  readonly allowEmpty?: boolean;
  /** Gets the outcome of every check, after the last row. */
  readonly onResults?: (results: readonly CheckResult[]) => void;
}

/**
 * Holds the rows to checks. A row that fails one is a bad row. Checks of the whole table, and those with a tolerance,
 * are judged after the last row. Warnings go to the log.
 */
export function check<Row = AnyRow>(
  checks: string | ChecksDocument | readonly RowCheck<Row>[],
  options: CheckStepOptions = {},
): Operator<Row> {
  checkOptionNames(options, ['allowEmpty', 'onResults']);
  return checkStep(checks, options);
}

/** Foreign keys can refer to `checked`, which has the same rows, and to the other datasets of its store. */
export function checkStep<Row>(
  checks: string | ChecksDocument | readonly RowCheck<Row>[],
  { allowEmpty, onResults }: CheckStepOptions,
  checked?: SourceStream,
): Operator<Row> {
  return {
    name: 'check',
    get settings() {
      return {
        checks: typeof checks === 'string' && existsSync(checks) ? readFileSync(checks, 'utf8') : checks,
        allowEmpty,
      };
    },
    async open(input, scope) {
      const { signal, log } = scope;
      const { checks: list, folder } = await loadChecks(checks);
      const table = await input.typed();
      const checker = new Checker(list, table.fields, {
        checked,
        folder,
        signal,
        allowEmpty,
        setsAside: true,
        keepsTolerated: true,
      });
      scope.defer(() => checker.close());
      const run: StepRun = {
        fields: table.fields,
        process: (batch) => checker.process(batch),
        finish() {
          const results = checker.results();
          onResults?.(results);
          for (const result of results)
            if (result.status === 'warned') log.write('warn', describeCheck(result).join('\n'));
          if (results.some(({ status }) => status === 'failed')) throw new CheckFailedError(results);
          return [];
        },
      };
      return { ...table, batches: runSteps(table.batches, [run]) };
    },
  };
}
