import { type Batch, DataError, type Field, printable } from '@decant/core';
import { Readers } from './cells.ts';
import type { Check, CheckResult } from './check.ts';
import type { Rule } from './rule.ts';
import { rulesOf, type Surroundings } from './rules-of.ts';
import { describeFailure, Verdict } from './verdict.ts';

export interface CheckerOptions extends Surroundings {
  readonly allowEmpty?: boolean;
  /** A check with a tolerance sets no rows aside, and is judged at the end. */
  readonly keepsTolerated?: boolean;
}

const SHOWN_FAILURES = 10;
const SHOWN_EXAMPLES = 3;

/** Rows that can't be read can't be checked, so they must not pass unseen. */
function readableRule(): Rule {
  let fault: string | undefined;
  return {
    rule: 'readable',
    name: 'every row can be read',
    fields: [],
    test({ badRows: [first], origin }) {
      fault ??= first && `The first that can't is on ${origin.unit} ${first.position}: ${first.reason}`;
    },
    conclude: () => fault,
  };
}

/** Runs checks over the batches of one table. */
export class Checker {
  readonly #verdicts: readonly Verdict[];
  /** Reported only if they fail. */
  readonly #guards: readonly Verdict[];
  #rowCount = 0;
  #keptCount = 0;

  constructor(checks: readonly Check[], fields: readonly Field[], options: CheckerOptions) {
    const { setsAside = false, allowEmpty, keepsTolerated } = options;
    const readers = new Readers(fields, checks);
    this.#verdicts = checks.flatMap((check) =>
      rulesOf(check, readers, options).map(
        (rule) => new Verdict(rule, check, setsAside && !(keepsTolerated && check.tolerance)),
      ),
    );
    const conclude = (): string | undefined =>
      this.#rowCount > 0 ? undefined : 'There are none. If that is intended, use --allow-empty.';
    const hasRows: Rule = { rule: 'notEmpty', name: 'there are rows to check', fields: [], conclude };
    this.#guards = [...(allowEmpty ? [] : [hasRows]), ...(setsAside ? [] : [readableRule()])].map(
      (rule) => new Verdict(rule, {}, false),
    );
  }

  async process(batch: Batch): Promise<Batch> {
    const all = [...this.#guards, ...this.#verdicts];
    const cells = [];
    for (const verdict of all) if (!verdict.rule.remembers) cells.push(await verdict.test(batch));
    let kept = batch.reject(cells.flat());
    for (const verdict of all) if (verdict.rule.remembers) kept = kept.reject(await verdict.test(kept));
    for (const { rule } of all) await rule.seeOutcome?.(batch, kept);
    this.#rowCount += batch.length;
    this.#keptCount += kept.length;
    return kept;
  }

  results(): CheckResult[] {
    const resultOf = (verdict: Verdict): CheckResult => verdict.result(this.#rowCount, this.#keptCount);
    return [...this.#guards.map(resultOf).filter(({ passed }) => !passed), ...this.#verdicts.map(resultOf)];
  }

  close(): void {
    for (const { rule } of this.#verdicts) rule.close?.();
  }
}

/** A check's outcome, and its first failing rows, a line each. */
export function describeCheck({ name, message, examples }: CheckResult): string[] {
  const lines = [
    message ? `${name}: ${message}` : name,
    ...examples.slice(0, SHOWN_EXAMPLES).map((each) => `  ${describeFailure(each)}`),
  ];
  return lines.map((line) => printable(line));
}

/** A check failed, so nothing was committed. */
export class CheckFailedError extends DataError {
  override readonly name: string = 'CheckFailedError';
  /** The results of all the checks. */
  readonly checks: readonly CheckResult[];

  constructor(checks: readonly CheckResult[]) {
    const failed = checks.filter(({ status }) => status === 'failed');
    const lines = failed.slice(0, SHOWN_FAILURES).flatMap(describeCheck);
    super('CHECK_FAILED', [`${failed.length} of the checks failed, so nothing was committed.`, ...lines].join('\n  '));
    this.checks = checks;
  }

  override toJSON(): object {
    return { ...super.toJSON(), checks: this.checks };
  }
}
