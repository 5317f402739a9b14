import { ensureProgram, TEST_PROGRAMS } from './programs.js';

const missing = Object.keys(TEST_PROGRAMS).filter((name) => !ensureProgram(name));
if (missing.length > 0) {
  console.error(
    `Not on PATH, and micromamba could not install them: ${missing.join(', ')}. The suites that need them are skipped.`,
  );
  if (process.env.CI) process.exit(1);
}
