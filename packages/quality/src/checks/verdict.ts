import { type BadCell, type Batch, counted, placeOf, textOf, type Value } from '@decant/core';
import { percent } from '../percent.ts';
import type { Check, CheckFailure, CheckResult } from './check.ts';
import type { Rule } from './rule.ts';

const MOST_EXAMPLES = 10;
const LONGEST_EXAMPLE = 200;

export function describeFailure({ line, row, reason }: CheckFailure): string {
  return `${line === undefined ? `row ${row}` : `line ${line}`}: ${reason}`;
}

/** How one rule is faring. */
export class Verdict {
  readonly rule: Rule;
  readonly #check: Check;
  readonly #setsAside: boolean;
  readonly #examples: CheckFailure[] = [];
  #failedCount = 0;

  constructor(rule: Rule, check: Check, canSetAside: boolean) {
    this.rule = rule;
    this.#check = check;
    this.#setsAside = canSetAside && check.severity !== 'warning';
  }

  get #name(): string {
    return this.#check.name ?? this.rule.name;
  }

  /** Tests a batch, and gives the cells whose rows are to be set aside. */
  async test(batch: Batch): Promise<BadCell[]> {
    const field = this.rule.fields.join(', ');
    const cells: BadCell[] = [];
    await this.rule.test?.(batch, (row: number, failing: Value, reason: string) => {
      if (this.#failedCount++ >= MOST_EXAMPLES && !this.#setsAside) return;
      const value = failing === null ? undefined : textOf(failing).slice(0, LONGEST_EXAMPLE);
      if (this.#examples.length < MOST_EXAMPLES)
        this.#examples.push({ ...placeOf(batch.origin, batch.positions[row]), value, reason });
      if (this.#setsAside) cells.push({ row, field, value, reason: `${reason} (Check: ${this.#name}.)` });
    });
    return cells;
  }

  /** `keptCount` leaves out the rows that were set aside. */
  result(rowCount: number, keptCount: number): CheckResult {
    const { severity = 'error', tolerance = 0 } = this.#check;
    const failedCount = this.#failedCount;
    // One division rounds just as the share's own digits do, so a count that is exactly at it is within it.
    const isTolerable =
      typeof tolerance === 'number'
        ? failedCount <= tolerance
        : (failedCount * 100) / rowCount <= Number.parseFloat(tolerance);
    const fault = this.rule.conclude?.(keptCount);
    let status: CheckResult['status'] = severity === 'error' ? 'failed' : 'warned';
    if (fault === undefined && failedCount === 0) status = 'passed';
    else if (fault === undefined && this.#setsAside) status = 'rejected';
    else if (fault === undefined && isTolerable) status = 'tolerated';
    const outcome =
      { rejected: 'set aside', tolerated: `failed, within the tolerance of ${tolerance}` }[status as string] ??
      'failed';
    const rows = `${counted(failedCount, 'row')} (${percent(failedCount / rowCount)}) ${outcome}.`;
    return {
      name: this.#name,
      rule: this.rule.rule,
      fields: this.rule.fields,
      severity,
      status,
      passed: status !== 'failed' && status !== 'warned',
      failedCount,
      message: fault ?? (failedCount > 0 ? rows : ''),
      examples: this.#examples.sort((a, b) => (a.line ?? a.row ?? 0) - (b.line ?? b.row ?? 0)),
    };
  }
}
