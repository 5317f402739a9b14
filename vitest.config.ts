import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: [{ find: /^decant$/, replacement: fileURLToPath(new URL('src/index.ts', import.meta.url)) }] },
  test: {
    include: ['{test,packages/*/test,adapters/*/test}/**/*.test.ts'],
    testTimeout: 60_000,
    // Far from UTC, so that any use of the process's zone shows.
    env: { TZ: 'Asia/Tokyo' },
  },
});
