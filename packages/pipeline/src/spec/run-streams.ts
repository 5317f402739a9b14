// Consecutive steps on rows, as one graph.

import { inStep } from '@decant/core';
import type { Graph } from '../graph/graph.ts';
import type { StepStats } from '../graph/meter.ts';
import { type GraphResult, runGraph } from '../graph/run-graph.ts';
import type { GraphOptions } from '../graph/run-state.ts';
import type { Chunk, Edge } from '../graph/table.ts';
import { iteratorOf } from '../iterator-of.ts';
import { hasRows, type Package, type Resource } from './package.ts';
import type { PlanContext, StreamPlan, Tally } from './plan.ts';
import type { SpecStep } from './read-step.ts';
import { validated } from './validate.ts';

export interface Streams {
  readonly steps: readonly SpecStep<StreamPlan>[];
  readonly folder: string;
  readonly env: PlanContext['env'];
  readonly files?: PlanContext['files'];
  /** What comes into the first step. Left out at the start of a pipeline. */
  readonly before?: (graph: Graph) => Promise<Package>;
  /** Takes what leaves the last step. By default that is read and discarded. */
  readonly after?: (pack: Package, graph: Graph) => Promise<void>;
  /** Called after a failure too, with the counts so far. */
  readonly onEnd: (outcome: GraphResult) => void;
}

function counting<Item>(items: AsyncIterable<Item>, tally: Tally, sizeOf: (item: Item) => number): AsyncIterable<Item> {
  const iterator = items[Symbol.asyncIterator]();
  const next = async (): Promise<IteratorResult<Item>> => {
    const result = await iterator.next();
    if (!result.done) tally.rowsOut += sizeOf(result.value);
    return result;
  };
  return iteratorOf(next, () => iterator.return?.());
}

/** One step of a spec is any number of the graph's, so its rows are counted where they leave it. */
function tallied(pack: Package, tally: Tally): Package {
  const talliedResource = ({ rows, raw, ...resource }: Resource): Resource => ({
    ...resource,
    raw: raw && (() => counting(raw(), tally, ({ positions }) => positions.length)),
    rows:
      rows &&
      (async () => {
        const edge = await rows();
        return { ...edge, batches: counting<Chunk>(edge.batches, tally, ({ length }) => length) } as Edge;
      }),
  });
  return { ...pack, resources: pack.resources.map(talliedResource) };
}

async function advance(
  pack: Package,
  { plan, validate }: SpecStep<StreamPlan>,
  context: PlanContext,
): Promise<Package> {
  try {
    const incoming = validate ? await validated(pack, context) : pack;
    return tallied(await plan.transform(incoming, context), context.tally);
  } catch (error) {
    throw inStep(error, context.name);
  }
}

export async function runStreams(
  { steps, folder, env, files, before, after, onEnd }: Streams,
  options: GraphOptions,
): Promise<void> {
  const tallies = Array.from({ length: steps.length + 1 }, (): Tally => ({ rowsOut: 0 }));
  let built: Graph | undefined;
  const running = runGraph(options, async (graph) => {
    built = graph;
    let pack = tallied((await before?.(graph)) ?? { properties: {}, resources: [] }, tallies[0]);
    for (const [index, step] of steps.entries()) {
      const { name } = step;
      const isFirst = index === 0 && !before;
      pack = await advance(pack, step, {
        graph,
        scope: graph.scope(name),
        name,
        folder,
        env,
        files,
        isFirst,
        tally: tallies[index + 1],
      });
    }
    if (after) await after(pack, graph);
    else for (const { rows } of pack.resources.filter(hasRows)) graph.drain(rows);
  });
  const result: GraphResult = await running.catch(() => ({ steps: built?.stats ?? [], notices: [] }));
  const statsOf = ({ name }: SpecStep, index: number): StepStats => {
    const total = (figure: 'seconds' | 'errors' | 'warnings' | 'dropped'): number =>
      result.steps.reduce((sum, part) => sum + (part.name === name ? part[figure] : 0), 0);
    const { rowsOut, seconds = Number(total('seconds').toFixed(3)) } = tallies[index + 1];
    const counts = { errors: total('errors'), warnings: total('warnings'), dropped: total('dropped') };
    return { name, rowsIn: tallies[index].rowsOut, rowsOut, seconds, ...counts };
  };
  onEnd({ steps: steps.map(statsOf), notices: result.notices });
  await running;
}
