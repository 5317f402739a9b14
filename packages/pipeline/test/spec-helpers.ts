import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type RunPipelinesOptions, runPipelines } from 'decant';
import { stringify } from 'yaml';
import { scratch } from '../../../test/helpers.ts';

type Step = string | [run: string, parameters?: object, more?: object];

export function specOf(steps: Step[], settings: object = {}) {
  const pipeline = steps.map((step) => {
    const [run, parameters, more] = [step].flat();
    return { run, parameters, ...(more as object) };
  });
  return stringify({ main: { ...settings, pipeline } });
}

/** A folder with these files, in which pipelines are run and their log is kept. */
export function project(files: Record<string, string>, steps?: Step[]) {
  const path = scratch();
  const write = (name: string, content: string) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  if (steps) write('pipeline-spec.yaml', specOf(steps));
  const log: string[] = [];
  const runAll = (ids: string | string[], options: RunPipelinesOptions = {}) =>
    runPipelines(ids, {
      folder: path(),
      logLevel: 'silent',
      onLog: ({ level, step, message }) => log.push(`${level} [${step ?? ''}] ${message}`),
      ...options,
    });
  const run = async (options?: RunPipelinesOptions) => (await runAll('./main', options))[0];
  return { path, write, log, run, runAll, read: (name: string) => readFileSync(path(name), 'utf8') };
}
