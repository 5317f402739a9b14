// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modified('node_modules/.package-lock.json') >= modified('package-lock.json');

// Installing builds too.
execSync(isInstalled ? 'npm run --silent build' : 'npm install --include=dev --no-audit --no-fund', {
  stdio: 'inherit',
});
