import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

/** One way to do a job, as a whole process. */
export interface Entrant {
  name: string;
  /** The program and its arguments. Without a program, the entrant is left out. */
  command: [string | undefined, ...string[]];
  /** Untimed, before each run. */
  reset?(): void | Promise<void>;
  /** Throws unless the run did the job. */
  check(stdout: string): void | Promise<void>;
  /** A higher peak fails the benchmark. Such an entrant is there for its memory, and is run only once. */
  mostMegabytes?: number;
}

export interface Timing {
  name: string;
  seconds: number;
  /** Measured for Node programs only. */
  megabytes?: number;
}

export function run([program, ...args]: Entrant['command']) {
  const start = performance.now();
  const { status, output } = spawnSync(program as string, args, {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${output?.[1]}${output?.[2]}`);
  return { seconds: (performance.now() - start) / 1000, stdout: output[1] ?? '', kilobytes: Number(output[3]) };
}

/** Checks each entrant's output in a first, untimed run, then times them in turn, and gives the medians. */
export async function contest(entrants: Entrant[], rounds: number): Promise<Timing[]> {
  const results = [];
  for (const entrant of entrants) {
    const [program, ...args] = entrant.command;
    const hook = program === process.execPath ? ['--import', resolve('bench/report-memory.js')] : [];
    await entrant.reset?.();
    const { seconds, stdout, kilobytes } = run([program, ...hook, ...args]);
    await entrant.check(stdout);
    const megabytes = kilobytes / 1024;
    if (entrant.mostMegabytes) assert(megabytes < entrant.mostMegabytes, `${entrant.name} took ${megabytes} MB.`);
    results.push({ entrant, megabytes: megabytes || undefined, times: entrant.mostMegabytes ? [seconds] : [] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { entrant, times } of results.filter((each) => !each.entrant.mostMegabytes)) {
      await entrant.reset?.();
      times.push(run(entrant.command).seconds);
    }
  }
  return results.map(({ entrant, megabytes, times }) => ({
    name: entrant.name,
    megabytes,
    seconds: times.sort((a, b) => a - b)[times.length >> 1],
  }));
}
