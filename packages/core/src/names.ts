/** Fills blank names with `field_N` and numbers repeated ones, without taking a name that another field has. */
export function distinctNames(wanted: readonly string[]): string[] {
  const reserved = new Set(wanted);
  const used = new Set<string>();
  const lastSuffix = new Map<string, number>();
  return wanted.map((original, index) => {
    const base = original || `field_${index + 1}`;
    let name = base;
    let suffix = lastSuffix.get(base) ?? 1;
    while (used.has(name) || (name !== original && reserved.has(name))) name = `${base}_${++suffix}`;
    lastSuffix.set(base, suffix);
    used.add(name);
    return name;
  });
}
