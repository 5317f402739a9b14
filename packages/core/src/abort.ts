import { RunError } from './errors.ts';

function abortError(signal: AbortSignal): RunError {
  return new RunError('ABORTED', 'Stopped before the end. Nothing was committed.', { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Settles like `work`, or rejects as soon as the signal fires. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(abortError(signal));
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** Ends an iteration when the signal fires, even while the producer waits on a silent pipe or never leaves the CPU. */
export async function* abortable<T>(items: AsyncIterable<T>, signal: AbortSignal | undefined): AsyncGenerator<T> {
  if (!signal) return yield* items;
  const iterator = items[Symbol.asyncIterator]();
  try {
    for (;;) {
      await new Promise(setImmediate);
      throwIfAborted(signal);
      const next = await unlessAborted(iterator.next(), signal);
      if (next.done) return;
      yield next.value;
    }
  } finally {
    const closing = iterator.return?.();
    // A stalled producer would hold up its own return.
    if (signal.aborted) closing?.catch(() => {});
    else await closing;
  }
}
