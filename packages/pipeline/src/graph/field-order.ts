/** An object lists such keys first and ascending, in whatever order it was given them. */
const INDEX = /^(0|[1-9]\d{0,9})$/;

/** The keys of records, with those like `2024` back behind the field that they followed `before`. New ones come last. */
export function inFieldOrder(keys: readonly string[], before: readonly string[]): readonly string[] {
  const numbered = new Set(keys.filter((key) => INDEX.test(key)));
  if (numbered.size === 0) return keys;
  const runs = new Map(keys.filter((key) => !numbered.has(key)).map((key) => [key, [key]]));
  const [first, last]: string[][] = [[], []];
  let run = first;
  for (const name of before) {
    if (numbered.delete(name)) run.push(name);
    else if (!INDEX.test(name)) run = runs.get(name) ?? (run === first ? last : run);
  }
  return [first, ...runs.values(), last, [...numbered]].flat();
}
