const MOST_REMEMBERED = 20_000;

/** Remembers results for the first texts seen. Dates repeat a great deal, and reading one is slow. */
export function memoize<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = compute(text);
    if (result !== undefined && results.size < MOST_REMEMBERED) results.set(text, result);
    return result;
  };
}
