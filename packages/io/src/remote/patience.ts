import { setTimeout } from 'node:timers/promises';
import { RunError, throwIfAborted } from '@decant/core';

const LONGEST_PAUSE_MILLISECONDS = 64_000;

function millisecondsFrom(variable: string, usualSeconds: number): number {
  const seconds = Number(process.env[variable] || usualSeconds);
  if (seconds > 0 && seconds <= 86_400) return seconds * 1000;
  throw new RunError('INVALID_OPTION', `${variable} must be a number of seconds, above 0 and at most 86400.`);
}

/** How long a server may stay silent. */
export function timeoutMilliseconds(usualSeconds = 60): number {
  return millisecondsFrom('DECANT_TIMEOUT', usualSeconds);
}

/** Whether an HTTP status says that the same request may succeed later. */
export function isPassingStatus(status: number): boolean {
  return [408, 429, 500, 502, 503, 504].includes(status);
}

export interface RetryPolicy {
  readonly attempts: number;
  isPassing(error: unknown): boolean;
  /** The pause that the server asked for, in milliseconds. */
  askedPause?(error: unknown): number | undefined;
}

/** Waits longer after each failure, or throws the error if another attempt is not worth making. */
export async function backOff(
  policy: RetryPolicy,
  error: unknown,
  failures: number,
  signal?: AbortSignal,
): Promise<void> {
  throwIfAborted(signal);
  const asked = policy.askedPause?.(error) ?? 0;
  if (failures >= policy.attempts || !policy.isPassing(error) || asked > LONGEST_PAUSE_MILLISECONDS) throw error;
  // The random part keeps clients that failed together from coming back together.
  const pause = millisecondsFrom('DECANT_RETRY_PAUSE', 1) * 2 ** (failures - 1) * (1 + Math.random() / 4);
  await setTimeout(Math.max(asked, Math.min(pause, LONGEST_PAUSE_MILLISECONDS)), undefined, { signal }).catch(() =>
    throwIfAborted(signal),
  );
}

/** Runs work that is safe to repeat, until it succeeds or the policy gives up. */
export async function retrying<T>(
  policy: RetryPolicy,
  work: (isRepeat: boolean) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  for (let failures = 0; ; ) {
    throwIfAborted(signal);
    try {
      return await work(failures > 0);
    } catch (error) {
      await backOff(policy, error, ++failures, signal);
    }
  }
}
