// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modified('node_modules/.package-lock.json') >= modified('package-lock.json');

// Installing builds too.
const command = isInstalled ? 'npm run --silent build' : 'npm install --include=dev --no-audit --no-fund';
const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
if (status !== 0 && !isInstalled) {
  console.error(`
Installing failed. If npm names better-sqlite3 above, it found no ready-made binary: they come from GitHub, for Node 22 and
later. Use such a Node, or install Python, make and a C++ compiler so that it can be compiled.`);
}
process.exitCode = status ?? 1;
