import { relative } from 'node:path';
import { defineConfig } from 'tsdown';

/** Each file costs about a millisecond to load, so what is loaded together goes in one. Earlier ones win. */
const CHUNKS = {
  base: /(packages.(core|io)|adapters.\w+).src.(?!sqlite.(worker|inserter|bulk-sql))|report.figures/,
  quality: /packages.quality.src/,
  pipeline: /packages.pipeline.src/,
};

const node = defineConfig({
  entry: [
    'src/index.ts',
    'src/adapter.ts',
    'src/testkit.ts',
    'src/cli.ts',
    'src/sqlite-worker.ts',
    'src/audit-worker.ts',
    'src/executor.ts',
    'src/executor-host.ts',
    'src/service.ts',
    'src/job-host.ts',
  ],
  platform: 'node',
  target: 'node20.19',
  dts: { eager: true },
  // TypeScript 6 loads neither unless it is asked to, and the bundler drops such lines from the source.
  banner: { dts: '/// <reference types="node" />\n/// <reference lib="esnext.disposable" />' },
  // Fails the build if a workspace uses a package that the root doesn't depend on. Commander is bundled, because
  // loading its files would add 10 ms to every command.
  deps: { onlyBundle: ['commander'] },
  copy: { from: 'node_modules/commander/LICENSE', rename: 'commander.LICENSE' },
  outputOptions: {
    // Node parses all that it loads at every start. Names stay, for stack traces.
    comments: false,
    codeSplitting: {
      groups: Object.entries(CHUNKS).map(([name, pattern]) => ({
        name,
        // The folders above the project could match too.
        test: (id: string) => pattern.test(relative('.', id)) && !id.endsWith('.d.ts'),
        tags: ['$initial' as const],
      })),
    },
  },
  logLevel: 'warn',
  checks: { pluginTimings: false },
});

/** A bundle of its own, a tenth the size of the shared one, because a reading waits for it to load. */
const readingWorker = defineConfig({
  entry: 'src/reading-worker.ts',
  platform: 'node',
  target: 'node20.19',
  dts: false,
  outputOptions: { comments: false, codeSplitting: false },
  logLevel: 'warn',
});

const page = defineConfig({
  entry: { page: 'packages/service/src/page/browser/main.ts' },
  tsconfig: 'packages/service/src/page/browser/tsconfig.json',
  platform: 'browser',
  target: 'es2023',
  dts: false,
  logLevel: 'warn',
});

export default [node, readingWorker, page];
