/** Puts each item after its parents, and otherwise keeps the order. A cycle is cut where it is entered. */
export function parentsFirst<T>(items: readonly T[], parentsOf: (item: T) => readonly T[]): T[] {
  const unvisited = new Set(items);
  const ordered: T[] = [];
  const visit = (item: T): void => {
    if (!unvisited.delete(item)) return;
    parentsOf(item).forEach(visit);
    ordered.push(item);
  };
  items.forEach(visit);
  return ordered;
}
