import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file of this installation, by its path from the package's root. */
export function installedPath(path: string, folder = dirname(fileURLToPath(import.meta.url))): string {
  const isRoot = existsSync(join(folder, 'bin', 'decant.js')) || folder === dirname(folder);
  return isRoot ? join(folder, path) : installedPath(path, dirname(folder));
}
