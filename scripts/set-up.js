// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modified('node_modules/.package-lock.json') >= modified('package-lock.json');

// The locked version is the last with a binary for Node 20. Version 13 has its binaries inside, but crashes on Node 20.
const sqlite = Number.parseInt(process.versions.node, 10) >= 22 ? '--no-save better-sqlite3@13' : '';

const run = (command) => spawnSync(command, { shell: true, stdio: 'inherit' }).status;

let status = isInstalled ? 0 : run(`npm install --include=dev --no-audit --no-fund ${sqlite}`);
if (status !== 0) {
  console.error(`
Installing failed. If npm names better-sqlite3 above, it could not download its binary from GitHub. Use Node 22 or later,
which needs no download, or install Python, make and a C++ compiler so that it can be compiled.`);
} else if (isInstalled || sqlite) {
  // An install that names no package has built already.
  status = run('npm run --silent build');
}
process.exitCode = status ?? 1;
