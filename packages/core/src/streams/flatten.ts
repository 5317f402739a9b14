/** The items in each group's lists, one by one. Written by hand because an async generator costs three times as much per item. */
export function flatten<Group, Item>(
  open: () => AsyncIterable<Group>,
  listsOf: (group: Group) => Iterator<readonly Item[]>,
): AsyncIterable<Item> {
  return {
    [Symbol.asyncIterator](): AsyncIterator<Item> {
      const groups = open()[Symbol.asyncIterator]();
      let lists: Iterator<readonly Item[]> | undefined;
      let items: readonly Item[] = [];
      let index = 0;
      let isDone = false;
      let refilling: Promise<void> | undefined;

      const refill = async (): Promise<void> => {
        try {
          const group = await groups.next();
          isDone ||= group.done ?? false;
          lists = isDone ? undefined : listsOf(group.value);
        } finally {
          refilling = undefined;
        }
      };

      const next = (): Promise<IteratorResult<Item>> => {
        while (index === items.length && lists) {
          const list = lists.next();
          if (list.done) lists = undefined;
          else [items, index] = [list.value, 0];
        }
        if (index < items.length) return Promise.resolve({ done: false, value: items[index++] });
        if (isDone) return Promise.resolve({ done: true, value: undefined });
        refilling ??= refill();
        return refilling.then(next);
      };

      const stop = async (): Promise<IteratorResult<Item>> => {
        isDone = true;
        [lists, items] = [undefined, []];
        await groups.return?.();
        return { done: true, value: undefined };
      };

      return { next, return: stop };
    },
  };
}
