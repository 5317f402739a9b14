// npm run fuzz -- NAME [--minutes N] [--seed S] [--replay FILE]
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inspect, parseArgs } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import type { Target } from './target.ts';

const FINDINGS = join(import.meta.dirname, '../.cache/fuzz');
const CASES_IN_A_ROUND = 200;
const MOST_SHRINKING_STEPS = 500;

/** Findings that differ only in their values are one finding. */
function kindOf(error: unknown): string {
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  const place = /^ +at .*\.ts:\d+/m.exec(stack ?? '')?.[0];
  return `${name} ${place ?? message.split('\n')[0].replace(/\d+/g, '')}`;
}

function report(path: string, input: unknown, error: unknown): void {
  writeFileSync(path, serialize(input));
  const shown = input instanceof Uint8Array ? Buffer.from(input).toString('latin1') : input;
  console.log(`\n${path}\n${inspect(shown, { depth: 6, maxStringLength: 1000, breakLength: 120 })}`);
  console.log(inspect(error, { depth: 0 }).slice(0, 2000));
}

async function fuzz(name: string, target: Target<unknown>, minutes: number, seed: number): Promise<void> {
  mkdirSync(FINDINGS, { recursive: true });
  const pathOf = (label: string | number) => join(FINDINGS, `${name}-${seed}-${label}.bin`);
  const watchdog = new Worker(new URL('watchdog.js', import.meta.url), { workerData: { path: pathOf('hang') } });
  const deadline = performance.now() + minutes * 60_000;
  const outcomes: Record<string, number> = {};
  const kinds = new Set<string>();
  let cases = 0;
  let shrinkingSteps = 0;

  const property = fc.asyncProperty(target.inputs, async (input) => {
    if (shrinkingSteps > 0 && shrinkingSteps++ > MOST_SHRINKING_STEPS) return;
    if (performance.now() > deadline) return;
    watchdog.postMessage(serialize(input));
    cases++;
    let outcome = 'failed';
    try {
      outcome = (await target.check(input)) ?? 'passed';
    } catch (error) {
      if (kinds.has(kindOf(error))) return;
      shrinkingSteps ||= 1;
      throw error;
    } finally {
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    }
  });
  for (let round = 0; performance.now() < deadline; round++) {
    shrinkingSteps = 0;
    const run = await fc.check(property, { seed: seed * 1_000_003 + round, numRuns: CASES_IN_A_ROUND });
    if (!run.counterexample) continue;
    kinds.add(kindOf(run.errorInstance));
    report(pathOf(kinds.size), run.counterexample[0], run.errorInstance);
  }
  await watchdog.terminate();
  console.log(`\n${name}, seed ${seed}: ${cases} cases, ${kinds.size} findings`, outcomes);
  process.exitCode = kinds.size > 0 ? 1 : 0;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: 'string', default: '1' },
    seed: { type: 'string', default: '1' },
    replay: { type: 'string' },
  },
});
const [name] = positionals;
const names = readdirSync(join(import.meta.dirname, 'targets')).map((file) => basename(file, '.ts'));
const [minutes, seed] = [Number(values.minutes), Number(values.seed)];
if (!names.includes(name) || !(minutes > 0) || !Number.isInteger(seed)) {
  console.error(`Usage: npm run fuzz -- ${names.join('|')} [--minutes N] [--seed S] [--replay FILE]`);
  process.exit(2);
}
const target: Target<unknown> = (await import(`./targets/${name}.ts`)).default;
if (values.replay) console.log((await target.check(deserialize(readFileSync(values.replay)))) ?? 'passed');
else await fuzz(name, target, minutes, seed);
await target.close?.();
