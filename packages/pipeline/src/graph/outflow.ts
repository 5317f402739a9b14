import { Batch, counted, throwIfAborted, unlessAborted } from '@decant/core';
import { iteratorOf } from '../iterator-of.ts';
import type { Meter } from './meter.ts';
import type { StepScope } from './scope.ts';
import type { Chunk, Edge } from './table.ts';

/** A table with no rows still has fields, which steps that go by chunks can learn only from an empty one. */
async function* neverEmpty({ fields, batches }: Edge): AsyncGenerator<Chunk> {
  let isEmpty = true;
  for await (const chunk of batches) {
    isEmpty = false;
    yield chunk;
  }
  if (isEmpty && fields) yield Batch.fromRows(fields, []);
}

/**
 * A step's rows, made one chunk ahead of their reader and no further. That is what has steps run at the same time, and
 * what holds them back. `located` records an error as the step's own, and gives what to throw.
 */
export function outflow(
  edge: Edge,
  meter: Meter,
  scope: StepScope,
  located: (error: unknown) => unknown,
): AsyncIterable<Chunk> {
  const chunks = neverEmpty(edge);
  let ahead: Promise<IteratorResult<Chunk>> | undefined;
  let isClosed = false;

  const fetch = async (): Promise<IteratorResult<Chunk>> => {
    // A turn of its own keeps other steps off this one's clock, and lets a signal through.
    await new Promise(setImmediate);
    throwIfAborted(scope.signal);
    if (isClosed) return { done: true, value: undefined };
    try {
      const next = await meter.working(() => chunks.next());
      if (next.done) return meter.end().then(() => next);
      const value = next.value instanceof Batch ? scope.faults.sift(next.value) : next.value;
      meter.rowsOut += value.length;
      if (scope.log.shows('debug')) scope.log.write('debug', `It gave ${counted(value.length, 'row')}.`);
      return { value };
    } catch (error) {
      // What lies beyond the rows that were wanted can't fail the run.
      if (isClosed) return { done: true, value: undefined };
      throw located(error);
    }
  };

  const close = async (): Promise<void> => {
    if (isClosed) return;
    isClosed = true;
    const closing = Promise.all([chunks.return(undefined), meter.end()]);
    // A stalled step would hold up its own return.
    await unlessAborted(closing, scope.signal).catch(() => {});
  };
  scope.defer(close);

  return iteratorOf(async () => {
    const next = await unlessAborted(ahead ?? fetch(), scope.signal);
    ahead = next.done ? undefined : fetch();
    ahead?.catch(() => {});
    return next;
  }, close);
}
