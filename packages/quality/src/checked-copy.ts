import {
  type CopyOptions as PlainOptions,
  type CopyResult as PlainResult,
  copy as plainCopy,
  RunError,
  type SourceLike,
  type Step,
  type TargetLike,
} from '@decant/core';
import type { CheckResult, Checks } from './checks/check.ts';
import { Checker, CheckFailedError } from './checks/checker.ts';
import { loadChecks } from './checks/load.ts';

/** How to read the source, change its fields and write the targets. */
export interface CopyOptions extends PlainOptions {
  /** Checks on the rows as they would be written. If one fails, nothing is; with `rejects`, failing rows are set aside. */
  check?: Checks;
}

/** What a copy did, in all and for each dataset. */
export interface CopyResult extends PlainResult {
  /** The outcome of each check; none without the `check` option. */
  readonly checks: readonly CheckResult[];
}

/**
 * Copies a dataset to one or more targets, or every dataset of a store to other stores. Either each target gets all the
 * rows, or none changes.
 */
export async function copy(
  from: SourceLike,
  to: TargetLike | readonly TargetLike[],
  { check, ...options }: CopyOptions = {},
): Promise<CopyResult> {
  if (check === undefined) return { ...(await plainCopy(from, to, options)), checks: [] };
  const { checks, folder } = await loadChecks(check);
  const { signal, allowEmpty, rejects, steps = [] } = options;
  let checker: Checker | undefined;
  let results: CheckResult[] = [];
  const checking: Step = {
    name: 'checks',
    start(fields, checked) {
      if (checker || !checked) throw new RunError('INVALID_OPTION', '--check is for one dataset, not a whole store.');
      const running = new Checker(checks, fields, {
        checked,
        folder,
        signal,
        allowEmpty,
        setsAside: rejects !== undefined,
      });
      checker = running;
      return {
        fields,
        process: (batch) => running.process(batch),
        finish() {
          results = running.results();
          if (results.some(({ status }) => status === 'failed')) throw new CheckFailedError(results);
          return [];
        },
      };
    },
  };
  try {
    const result = await plainCopy(from, to, { ...options, steps: [...steps, checking] });
    return { ...result, checks: results };
  } finally {
    checker?.close();
  }
}
