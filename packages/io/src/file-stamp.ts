import type { Stats } from 'node:fs';

/** Whether two looks at a path found the same file, unchanged. */
export function isSameFile(before: Stats | undefined, after: Stats | undefined): boolean {
  return before?.ino === after?.ino && before?.size === after?.size && before?.mtimeMs === after?.mtimeMs;
}
