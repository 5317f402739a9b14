import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const entry = (name: string) => fileURLToPath(new URL(`src/${name}.ts`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^decant$/, replacement: entry('index') },
      { find: /^decant\/(\w+)$/, replacement: entry('$1') },
    ],
  },
  test: {
    chaiConfig: { truncateThreshold: 300 },
    include: ['{test,packages/*/test,adapters/*/test}/**/*.test.ts'],
    // Many tests wait on a server or a child, so no core need be kept free.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Far from UTC, so that any use of the process's zone shows.
    env: { TZ: 'Asia/Tokyo' },
  },
});
