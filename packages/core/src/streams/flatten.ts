/** The items of each group, one by one. Written by hand because an async generator costs three times as much per item. */
export function flatten<Group, Item>(
  open: () => AsyncIterable<Group>,
  itemsOf: (group: Group) => readonly Item[],
): AsyncIterable<Item> {
  return {
    [Symbol.asyncIterator](): AsyncIterator<Item> {
      const groups = open()[Symbol.asyncIterator]();
      let items: readonly Item[] = [];
      let index = 0;
      let isDone = false;
      let refilling: Promise<void> | undefined;

      const refill = async (): Promise<void> => {
        try {
          const group = await groups.next();
          isDone = group.done ?? false;
          items = group.done ? [] : itemsOf(group.value);
          index = 0;
        } finally {
          refilling = undefined;
        }
      };

      const next = (): Promise<IteratorResult<Item>> => {
        if (index < items.length) return Promise.resolve({ done: false, value: items[index++] });
        if (isDone) return Promise.resolve({ done: true, value: undefined });
        refilling ??= refill();
        return refilling.then(next);
      };

      const stop = async (): Promise<IteratorResult<Item>> => {
        isDone = true;
        items = [];
        await groups.return?.();
        return { done: true, value: undefined };
      };

      return { next, return: stop };
    },
  };
}
