import { DecantError, messageOf, openStore, RunError, redact, throwIfAborted } from '@decant/core';
import { Log } from '../log.ts';
import { reported } from '../summary.ts';
import { Catalog, SPEC_FILE } from './catalog.ts';
import type { PipelineResult, RunPipelinesOptions } from './index.ts';
import { refuseMistakes } from './mistake.ts';
import type { SpecPipeline } from './read-spec.ts';
import { runPipeline } from './run-pipeline.ts';

/** In place, so that an error keeps its class. */
function conceal(error: unknown, hide: (text: string) => string): void {
  if (!(error instanceof Error)) return;
  const holders = [error, ...(error instanceof DecantError ? [error.where] : [])];
  for (const holder of holders) {
    for (const key of Object.getOwnPropertyNames(holder)) {
      const value: unknown = Reflect.get(holder, key);
      if (typeof value === 'string' && key !== 'code') Reflect.set(holder, key, hide(value));
    }
  }
  conceal(error.cause, hide);
}

async function checkPackages({ packages }: SpecPipeline): Promise<void> {
  for (const location of packages) {
    const store = openStore(location, { format: 'datapackage' });
    const names = await store.datasetNames().finally(() => store.close());
    if (names.length === 0)
      throw new RunError('NOT_FOUND', 'The Data Package that it depends on is not there.', {
        dataset: redact(location),
      });
  }
}

async function runOne(pipeline: SpecPipeline, options: RunPipelinesOptions): Promise<PipelineResult> {
  const { id, variables } = pipeline;
  const log = new Log({ ...options, conceal: variables.conceal });
  const { seconds, steps, notices } = await reported(id, log, async () => {
    try {
      await checkPackages(pipeline);
      return await runPipeline(pipeline, { ...options, log });
    } catch (error) {
      conceal(error, variables.conceal);
      throw error;
    }
  });
  const concealed = notices.map((notice) => ({ ...notice, message: variables.conceal(notice.message) }));
  return { id, seconds, steps, notices: concealed };
}

function chosenFrom(catalog: Catalog, ids: string | readonly string[], options: RunPipelinesOptions): SpecPipeline[] {
  const named = ids === 'all' ? catalog.pipelines : [ids].flat().flatMap((id) => catalog.named(id));
  if (named.length === 0)
    throw new RunError('NOT_FOUND', 'There is no pipeline to run.', { hint: `They are in files named ${SPEC_FILE}.` });
  const chosen = catalog
    .inOrder(named)
    .filter((pipeline) => options.dependencies !== false || named.includes(pipeline));
  refuseMistakes(chosen);
  return chosen;
}

export async function runAll(ids: string | readonly string[], options: RunPipelinesOptions): Promise<PipelineResult[]> {
  const log = new Log(options);
  const catalog = await Catalog.of(options.folder ?? '.', options.variables);
  const chosen = chosenFrom(catalog, ids, options);
  const results: PipelineResult[] = [];
  const failures = new Map<SpecPipeline, unknown>();
  for (const pipeline of chosen) {
    throwIfAborted(options.signal);
    const dependencies = catalog.dependenciesOf(pipeline).filter((each) => chosen.includes(each));
    const failed = dependencies.find((each) => failures.has(each));
    if (failed) {
      log.write('error', `Skipped ${pipeline.id}, which depends on ${failed.id}.`);
      failures.set(pipeline, failures.get(failed));
      continue;
    }
    try {
      // What a dependency has just written to a database makes a checkpoint of that database stale.
      const result = await runOne(pipeline, { ...options, scheduled: options.scheduled || dependencies.length > 0 });
      results.push(result);
      options.onFinished?.(result);
    } catch (error) {
      if (chosen.length === 1 || options.signal?.aborted) throw error;
      log.write('error', `${pipeline.id} failed. ${messageOf(error)}`);
      failures.set(pipeline, error);
    }
  }
  if (failures.size > 0) throw [...failures.values()][0];
  return results;
}
