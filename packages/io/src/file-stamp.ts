import type { Stats } from 'node:fs';

/** Whether two looks at a path found the same file, unchanged. */
export function isSameFile(before: Stats | undefined, after: Stats | undefined): boolean {
  if (!before || !after) return before === after;
  // Tools such as `cp -p` set the time of a change back, but nothing can set the inode's. Losing a name moves that too.
  const isUntouched = before.ctimeMs === after.ctimeMs || before.nlink !== after.nlink;
  return isUntouched && before.ino === after.ino && before.size === after.size && before.mtimeMs === after.mtimeMs;
}
