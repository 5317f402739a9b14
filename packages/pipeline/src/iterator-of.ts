/** Unlike a generator, this closes even if it was never begun. */
export function iteratorOf<T>(next: () => Promise<IteratorResult<T>>, close: () => unknown): AsyncIterableIterator<T> {
  return {
    next,
    async return() {
      await close();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
