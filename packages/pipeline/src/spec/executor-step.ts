import { inStep } from '@decant/core';
import { commandFor, withLibraries } from '../executor/command.ts';
import { isLocal } from '../executor/descriptor.ts';
import type { RawRows } from '../executor/rows.ts';
import { type Stream, startExecutor } from '../executor/start-executor.ts';
import {
  descriptorOf,
  hasRows,
  nameOf,
  type Package,
  type Resource,
  settle,
  withAdded,
  withChanged,
} from './package.ts';
import type { PlanContext, StreamPlan } from './plan.ts';
import { typedRows } from './typed-rows.ts';

/** Rows pass from one executor to the next as they were written, so that the second can mend what the first fetched. */
async function streamOf(incoming: Package, { graph }: PlanContext): Promise<Stream> {
  const pack = await withChanged(incoming, incoming.resources.filter(hasRows), async (resource) => {
    if (resource.raw) return resource;
    const { table, ...settled } = await settle(resource, graph);
    return { ...settled, raw: () => table.batches };
  });
  return { descriptor: descriptorOf(pack), tables: pack.resources.flatMap(({ raw }) => raw ?? []) };
}

/** The resources of a descriptor, with their rows. */
export async function packageOf(
  { descriptor, tables }: Stream,
  { graph, name }: Pick<PlanContext, 'graph' | 'name'>,
): Promise<Package> {
  const { resources, ...properties } = descriptor;
  const local = resources.filter(isLocal);
  const added: Omit<Resource, 'name'>[] = [];
  for (const resource of resources) {
    const raw = tables[local.indexOf(resource)];
    const rows = raw && graph.step(await typedRows(raw, nameOf(resource), resource.schema), [], name);
    added.push({ descriptor: resource, rows, raw });
  }
  return withAdded({ properties, resources: [] }, added);
}

function blaming(step: string, rows: RawRows): RawRows {
  return async function* () {
    try {
      yield* rows();
    } catch (error) {
      throw inStep(error, step);
    }
  };
}

export function executorPlan(script: string, parameters: unknown): StreamPlan {
  return {
    script,
    async transform(pack, context) {
      const { graph, scope, name, folder, env, isFirst, tally } = context;
      const input = isFirst ? undefined : await streamOf(pack, context);
      const options = { cwd: folder, env: withLibraries(env), signal: scope.signal, log: scope.log };
      const executor = startExecutor(commandFor(script), parameters, input, options);
      scope.defer(executor.stop);
      graph.beforePrepare.push(async () => {
        tally.seconds = await executor.finish().catch((error) => Promise.reject(inStep(error, name)));
      });
      const { descriptor, tables } = await executor.output();
      return packageOf({ descriptor, tables: tables.map((rows) => blaming(name, rows)) }, context);
    },
  };
}
