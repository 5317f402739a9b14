// Installs the tests' programs where it can, and says which suites will be skipped.
import { ensureProgram, findProgram, SYSTEM_PROGRAMS, TEST_PROGRAMS } from './programs.js';

const notInstalled = Object.keys(TEST_PROGRAMS).filter((name) => !ensureProgram(name));
const missing = [...notInstalled, ...SYSTEM_PROGRAMS.filter((name) => !findProgram(name))];
if (missing.length > 0) console.error(`Not on PATH: ${missing.join(', ')}. The tests that need them are skipped.`);
if (notInstalled.length > 0) {
  console.error(`With micromamba on PATH, these are installed from conda-forge: ${notInstalled.join(', ')}.`);
  if (process.env.CI) process.exit(1);
}
