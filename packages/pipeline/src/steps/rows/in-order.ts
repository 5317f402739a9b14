import type { StepScope } from '../../graph/scope.ts';

/** Past this many rows, no further chunk is begun until the oldest is done, however few calls are under way. */
const MOST_ROWS_UNDER_WAY = 16_384;

/** Lets at most so many calls be under way. */
export class CallLimit {
  #free: number;
  #onFree: (() => void) | undefined;

  constructor(count: number) {
    this.#free = count;
  }

  /** Waits for a free slot and starts the work in it, but doesn't wait for the work. */
  async start<T>(work: () => Promise<T>): Promise<{ done: Promise<T> }> {
    if (this.#free === 0) {
      await new Promise<void>((resolve) => {
        this.#onFree = resolve;
      });
    }
    this.#free--;
    const done = work().finally(() => {
      this.#free++;
      this.#onFree?.();
    });
    return { done };
  }
}

/** Begins work on a chunk before that on earlier ones has ended, and gives the results in the chunks' order. */
export async function* inOrder<In extends { length: number }, Out>(
  chunks: AsyncIterable<In>,
  concurrency: number,
  scope: StepScope,
  begin: (chunk: In) => Promise<{ done: Promise<Out> }>,
): AsyncGenerator<Out> {
  const pending: { done: Promise<Out>; rows: number; isDone: boolean }[] = [];
  const isCrowded = (): boolean =>
    pending.length > concurrency ||
    (pending.length > 1 && pending.reduce((rows, each) => rows + each.rows, 0) > MOST_ROWS_UNDER_WAY);
  for await (const chunk of chunks) {
    const entry = { ...(await begin(chunk)), rows: chunk.length, isDone: false };
    entry.done.then(() => {
      entry.isDone = true;
    }, scope.fail);
    pending.push(entry);
    while (pending[0]?.isDone || isCrowded()) for (const { done } of pending.splice(0, 1)) yield await done;
  }
  for (const { done } of pending) yield await done;
}
