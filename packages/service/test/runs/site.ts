import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type Run, type ServeOptions, serve } from 'decant/service';
import { expect, onTestFinished, vi } from 'vitest';
import { BINARY, scratch } from '../../../../test/helpers.ts';

/** A source that notes its start and then does as it is told. `wait` goes on when the file NAME.go is there. */
const STEP = `
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fromRecords } from 'decant';

export default ({ name, act }) => fromRecords((async function* () {
  console.log('hello from ' + name);
  appendFileSync('starts.log', JSON.stringify({ name, pid: process.pid, parent: process.ppid, scratch: process.env.TMPDIR }) + '\\n');
  while (act === 'wait' && !existsSync(name + '.go')) await setTimeout(20);
  while (act === 'spin');
  if (act === 'crash') process.kill(process.pid, 'SIGKILL');
  if (act === 'flood') for (let line = 1; line <= 6000; line++) console.log('line ' + line + ' '.repeat(line > 5000 ? 3000 : 0));
  if (act === 'leak') console.log(process.env.SHOP_API_KEY, process.env.SHOP_URL, process.env.DECANT_TOKEN);
  if (act === 'leak') throw new Error('Refused: ' + process.env.SHOP_API_KEY);
  if (act === 'fail') throw new Error('No luck.');
  yield* [{ n: 1 }, { n: 2 }];
})());
`;

type Specs = Record<string, { act?: string; cron?: string; dependencies?: string[] }>;

export function until<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 30_000, interval: 30 });
}

/** Gives a function that brings forward the latest of this process's timers of a length, so that no test waits for one. */
export function timers() {
  const spy = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => spy.mockRestore());
  return async (milliseconds: number) => {
    const latest = () => spy.mock.calls.findLast(([, delay]) => delay === milliseconds);
    const [fire] = await until(() => latest() ?? Promise.reject(new Error('There is no such timer.')));
    spy.mockClear();
    fire();
  };
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A spec folder whose pipelines each append two rows to NAME.csv. */
export function site(specs: Specs) {
  const at = scratch({ 'step.mjs': STEP, 'starts.log': '' });
  const write = (all: Specs) => {
    const entries = Object.entries(all).map(([name, { act, cron, dependencies }]) => {
      const pipeline = [
        { run: 'step.mjs', parameters: { name, act } },
        { run: 'save', parameters: { to: `${name}.csv`, mode: 'append' } },
      ];
      return [name, { schedule: cron && { cron }, dependencies, pipeline }];
    });
    writeFileSync(at('pipeline-spec.yaml'), JSON.stringify(Object.fromEntries(entries), null, 2));
  };
  write(specs);
  const starts = () =>
    readFileSync(at('starts.log'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    at,
    write,
    starts,
    started: (count = 1) => until(() => starts()[count - 1] ?? Promise.reject(new Error('It has not started.'))),
    release: (name: string) => writeFileSync(at(`${name}.go`), ''),
  };
}

export function apiAt(url: string, headers: Record<string, string> = {}) {
  const call = async (method: string, path: string) => {
    const response = await fetch(`${url}/api/${path}`, { method, headers });
    return { status: response.status, body: await response.json() };
  };
  const get = async (path: string) => (await call('GET', path)).body;
  const runs = async (name: string): Promise<Run[]> => (await get(`pipelines/${name}/runs`)).runs.reverse();
  return {
    url,
    get,
    runs,
    post: (path: string) => call('POST', path),
    run: async (name: string): Promise<Run> => (await call('POST', `pipelines/${name}/runs`)).body,
    log: async ({ id }: Run) => (await get(`runs/${id}/log`)).entries.map(({ message }) => message),
    ended: ({ id }: Run): Promise<Run> =>
      until(async () => {
        const run = await get(`runs/${id}`);
        expect(run.endedAt).toBeTruthy();
        return run;
      }),
    /** Waits until the history is so, from its first run. */
    reaches: (name: string, states: string[]) =>
      until(async () => {
        const all = await runs(name);
        expect(all.map(({ state }) => state)).toEqual(states);
        return all;
      }),
  };
}

export async function serveHere(folder: string, options: ServeOptions = {}) {
  const said: string[] = [];
  const service = await serve({
    folder,
    port: 0,
    drainSeconds: 0,
    onLog: ({ message }) => said.push(message),
    ...options,
  });
  onTestFinished(service.close);
  return { ...apiAt(service.url), said, close: service.close };
}

export function clockAt(start: string) {
  let now = Date.parse(start);
  return {
    clock: () => now,
    set(time: string) {
      now = Date.parse(time);
    },
  };
}

/** Runs `serve` or `worker` from the built command line, until it says that it is ready. */
export async function launch(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [BINARY, ...args, '--json'], { env: { ...process.env, ...env } });
  const exited = once(child, 'exit').then(([code]) => code);
  const stop = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => stop('SIGKILL'));
  let errors = '';
  child.stderr.on('data', (text) => {
    errors += text;
  });
  const [ready] = await Promise.race([once(child.stdout, 'data'), exited.then(() => [])]);
  if (!ready) throw new Error(errors);
  return { ...apiAt(JSON.parse(ready).url), pid: child.pid, stop, errors: () => errors };
}
