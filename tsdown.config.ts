import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: ['src/index.ts', 'src/adapter.ts', 'src/testkit.ts', 'src/cli.ts', 'src/sqlite-worker.ts'],
  platform: 'node',
  target: 'node20.19',
  dts: { eager: true },
  // Fails the build if a workspace uses a package that the root doesn't depend on.
  deps: { onlyBundle: [] },
  logLevel: 'warn',
  checks: { pluginTimings: false },
});
