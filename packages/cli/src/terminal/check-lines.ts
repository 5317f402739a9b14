import { type CheckResult, describeCheck } from '@decant/quality';

/** The checks that some row failed, and then a count of those that passed. */
export function checkLines(checks: readonly CheckResult[]): string {
  if (checks.length === 0) return '';
  const lines = checks
    .filter(({ status }) => status !== 'passed')
    .map((check) => `${check.status}: ${describeCheck(check).join('\n')}`);
  return [...lines, `Checks passed: ${checks.filter(({ passed }) => passed).length} of ${checks.length}.`].join('\n');
}
