import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { ensureProgram } from '../scripts/programs.js';
import { type Entrant, run } from './contest.ts';
import type { SHAPES } from './tables.ts';

export interface Setting {
  /** The table, as CSV. */
  csv: string;
  rowCount: number;
  /** A generated table as CSV, for a job that needs certain fields or more rows. */
  table(shape: keyof typeof SHAPES, rowCount: number): string;
  /** A path in a scratch folder. */
  path(name: string): string;
  /** Registers what to do when the job is over. */
  defer(cleanUp: () => Promise<void>): void;
}

/** Gives Decant first, and then its peers; nothing if the job can't run here. */
export type Job = (setting: Setting) => Promise<Entrant[]>;

export function decant(...args: string[]): Entrant['command'] {
  return [process.execPath, 'bin/decant.js', ...args];
}

export function duckdb(sql: string): Entrant['command'] {
  return [ensureProgram('duckdb', 'duckdb-cli'), '-csv', '-c', sql];
}

export function script(name: string, ...args: string[]): Entrant['command'] {
  return [process.execPath, `bench/${name}.js`, ...args];
}

export function removing(path: string) {
  return () => rmSync(path, { force: true });
}

/** Decant's output must hold every value of the input. */
export function holdsValues(location: string, { csv }: Setting) {
  return () => void run(decant('diff', csv, location));
}

/** A peer's need only have every row, since most change some values. */
export function holdsRows(location: string, { rowCount }: Setting) {
  return () => assert.equal(JSON.parse(run(decant('describe', location, '--json')).stdout).rowCount, rowCount);
}

export function printsRowCount({ rowCount }: Setting) {
  return (stdout: string) => assert.match(stdout.replaceAll(',', ' '), new RegExp(`\\b${rowCount}\\b`));
}

export function copying(from: string, to: string, setting: Setting): Entrant {
  return { name: 'Decant', command: decant('copy', from, to), reset: removing(to), check: holdsValues(to, setting) };
}

export function writing(name: string, command: Entrant['command'], to: string, setting: Setting): Entrant {
  return { name, command, reset: removing(to), check: holdsRows(to, setting) };
}

/** The setting with only the first of so many parts of the table. */
export function partOf(setting: Setting, parts: number): Setting {
  if (parts === 1) return setting;
  const part = { ...setting, csv: setting.path('part.csv'), rowCount: Math.ceil(setting.rowCount / parts) };
  run(decant('copy', setting.csv, part.csv, '--limit', String(part.rowCount)));
  return part;
}
