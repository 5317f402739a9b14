import { quote, RunError } from '@decant/core';

/** Nothing checks the types of a pipeline that is run with no build step, and a misspelt option would be ignored. */
export function checkOptionNames<Options extends object>(
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  const unknown = Object.keys(options).find((name) => !known.some((other) => other === name));
  if (unknown === undefined) return;
  throw new RunError('INVALID_OPTION', `There is no option ${quote(unknown)} here.`, {
    hint: `Use ${known.join(', ')}.`,
  });
}

export function checkPositive(option: string, count: number): number {
  if (Number.isSafeInteger(count) && count > 0) return count;
  throw new RunError('INVALID_OPTION', `${option} must be a whole number, 1 or more, but is ${count}.`);
}
