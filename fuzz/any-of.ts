import fc from 'fast-check';
import { fuzzTarget, type Target } from './target.ts';

/** One target made of several, whose outcomes are counted apart. */
export function anyOf(targets: Record<string, Target<unknown>>): Target<[string, unknown]> {
  const named = Object.entries(targets).map(([name, { inputs }]) => fc.tuple(fc.constant(name), inputs));
  return fuzzTarget(
    fc.oneof(...named),
    async ([name, input]) => `${name}: ${(await targets[name].check(input)) ?? 'passed'}`,
  );
}
