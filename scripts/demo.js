// Runs the main job on the sample, in a folder of its own: a checked copy, an audit, and proof that nothing changed.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';

const FOLDER = '.cache/demo';
const COMMANDS = [
  'preview orders.csv -n 4',
  'copy orders.csv shop.db#orders --key id --check checks.yaml',
  'audit shop.db#orders --html report.html',
  'diff orders.csv shop.db#orders',
];

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
cpSync('examples', FOLDER, { recursive: true });
for (const command of COMMANDS) {
  console.log(`\n$ decant ${command}`);
  const args = [resolve('bin/decant.js'), ...command.split(' ')];
  const { status } = spawnSync(process.execPath, args, { cwd: FOLDER, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
console.log(`\nThe database and the report are in ${FOLDER}.`);
