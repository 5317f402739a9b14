export const FORMAT = 'datapackage';
export const DESCRIPTOR = 'datapackage.json';

/** The descriptor among a zip's files: at the top, or in the one folder that was zipped. */
export function descriptorIn(names: readonly string[]): string | undefined {
  if (names.includes(DESCRIPTOR)) return DESCRIPTOR;
  const nested = names.filter((name) => /^[^/]+\/datapackage\.json$/.test(name));
  return nested.length === 1 ? nested[0] : undefined;
}

/** A name that version 1 of the standard allows for a resource, and that any file system takes. */
export function slugOf(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (
    plain
      .replace(/[^a-z\d_-]+/g, '-')
      .replace(/^-+|-+$/g, '')
      .slice(0, 100) || 'data'
  );
}

/** The first of `stem`, `stem-2` and so on that is free. */
export async function freeName(stem: string, isTaken: (name: string) => boolean | Promise<boolean>): Promise<string> {
  let name = stem;
  for (let count = 2; await isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}
