import { grouped, RunError } from '@decant/core';

/** A week, which is well within what a timer can count. */
const LONGEST_SECONDS = 604_800;

const SETTINGS = {
  port: { fallback: 8420, least: 0, most: 65_535 },
  concurrency: { fallback: 2, least: 1, most: 256 },
  maxQueue: { fallback: 1000, least: 1, most: 100_000 },
  jobSeconds: { fallback: 3600, least: 1, most: LONGEST_SECONDS },
  drainSeconds: { fallback: 30, least: 0, most: LONGEST_SECONDS },
  leaseSeconds: { fallback: 30, least: 1, most: 3600 },
  keepRuns: { fallback: 100, least: 1, most: 100_000 },
};

/** A numeric option, checked, or its default. */
export function settingOf<Name extends keyof typeof SETTINGS>(
  options: { readonly [Key in NoInfer<Name>]?: number },
  name: Name,
): number {
  const { fallback, least, most } = SETTINGS[name];
  const value = options[name] ?? fallback;
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RunError(
    'INVALID_OPTION',
    `${name} must be a whole number from ${least} to ${grouped(most)}, but is ${value}.`,
  );
}
