// Finds the programs that tests and benchmarks need, and installs missing ones from conda-forge into an ignored cache.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE = fileURLToPath(new URL('../.cache/programs/', import.meta.url));

/** The servers and the independent readers that tests use, each with its conda-forge package. */
export const TEST_PROGRAMS = {
  postgres: 'postgresql',
  mysqld: 'mysql-server',
  mongod: 'mongodb',
  'redis-server': 'redis-server',
  weed: 'seaweedfs',
  duckdb: 'duckdb-cli',
  frictionless: 'frictionless',
};

/** Those that tests use too, and that come only from PATH. */
export const SYSTEM_PROGRAMS = ['chromium', 'soffice', 'python3'];

/** The path of a program on PATH or in the cache, if it is in either. */
export function findProgram(name, condaPackage = TEST_PROGRAMS[name]) {
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...(condaPackage ? [join(CACHE, condaPackage, 'bin')] : []),
  ];
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return path && realpathSync(path);
}

/** Like `findProgram`, but installs the package first if that is needed and micromamba is there to do it. */
export function ensureProgram(name, condaPackage = TEST_PROGRAMS[name]) {
  const micromamba = findProgram('micromamba');
  if (!findProgram(name, condaPackage) && micromamba) {
    console.error(`Installing ${condaPackage} from conda-forge…`);
    const prefix = join(CACHE, condaPackage);
    const options = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
    ];
    const { status } = spawnSync(micromamba, [...options, condaPackage], { stdio: ['ignore', 2, 2] });
    if (status !== 0) rmSync(prefix, { recursive: true, force: true });
  }
  return findProgram(name, condaPackage);
}
