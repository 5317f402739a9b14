import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type CopyOptions, copy, fromRecords, type ReadOptions } from 'decant';
import { onTestFinished } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

/** An empty database, and a way into it that doesn't go through Decant. */
export interface TestDatabase {
  readonly url: string;
  /** Runs statements, and gives the rows of the last. */
  sql(...statements: string[]): Promise<unknown[][]>;
}

export function helpersFor({ url, sql }: TestDatabase) {
  const at = (table: string) => `${url}#${table}`;
  return {
    url,
    sql,
    at,
    /** In order of the first value. */
    async rows(table: string, options: ReadOptions = {}) {
      return (await readAll(at(table), options)).rows.sort((a, b) => Number(a[0]) - Number(b[0]));
    },
    load: (table: string, records: object[], options: CopyOptions = {}) =>
      copy(fromRecords(records), at(table), options),
    loadCsv: (table: string, text: string, options: CopyOptions = {}) =>
      copy(scratch({ 'in.csv': text })('in.csv'), at(table), options),
  };
}

export function codesOf(result: { notices: readonly { code: string }[] }) {
  return result.notices.map(({ code }) => code);
}

export function numbers(count: number, first = 1) {
  return Array.from({ length: count }, (_, index) => first + index);
}

const HALFWAY = `
  import { target } from ${JSON.stringify(new URL('../../../dist/index.mjs', import.meta.url))};
  const [location, mode] = process.argv.slice(1);
  const output = target(location, { mode, fields: [{ name: 'id', type: 'integer' }, { name: 'name', type: 'string' }] });
  for (let id = 1; id <= 30000; id++) await output.append([id, 'new'.repeat(150)]);
  console.log('ready');
  process.stdin.resume();`;

/** Starts a process that writes rows and then waits. Gives the function that sends it SIGKILL. */
export async function startLoad(location: string, mode: string) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', HALFWAY, location, mode], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onTestFinished(() => void child.kill('SIGKILL'));
  await Promise.race([
    once(child.stdout, 'data'),
    exited.then(() => Promise.reject(new Error('The load ended early.'))),
  ]);
  return async () => {
    child.kill('SIGKILL');
    await exited;
  };
}
