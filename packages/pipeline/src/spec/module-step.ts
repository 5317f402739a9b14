import { RunError, SourceStream, TargetStream } from '@decant/core';
import type { Outlet } from '../graph/table.ts';
import type { RowsStep } from '../graph/to-operator.ts';
import { loadModule } from '../load-module.ts';
import { isShellStep } from '../shell/steps.ts';
import { chooseTables, pathFor, type Selector, withAdded, withChanged, withRows } from './package.ts';
import type { PlanContext, StreamPlan } from './plan.ts';

type ModuleStep = RowsStep | TargetStream;

function isSource(step: ModuleStep | undefined): boolean {
  return (
    step instanceof SourceStream ||
    (typeof step === 'object' && 'open' in step && step.isSource === true && !step.hasEffects)
  );
}

/** A function that is given parameters, or takes no argument, makes the steps. Any other is a row step. */
async function stepsOf(exported: unknown, parameters: object | undefined): Promise<ModuleStep[]> {
  const makesSteps = typeof exported === 'function' && (parameters !== undefined || exported.length === 0);
  const steps = [makesSteps ? await exported(parameters ?? {}) : exported].flat();
  if (!steps.some(isShellStep)) return steps;
  throw new RunError('INVALID_OPTION', "A module can't give a shell step.", { hint: 'Write it in the spec.' });
}

async function chain(
  steps: readonly ModuleStep[],
  inputs: Outlet[],
  dataset: string,
  { graph, name }: PlanContext,
): Promise<Outlet> {
  let ends = inputs;
  for (const step of steps) {
    if (step instanceof TargetStream) {
      const [toTarget, onward] = graph.fork(ends[0], 2);
      const { endpoint, settings } = await step.handOver();
      const isNamed = await endpoint.use(async (link) => link.dataset !== undefined || !link.connection.holdsMany);
      graph.write(toTarget, { endpoint, settings: isNamed ? settings : { dataset, ...settings } }, name);
      ends = [onward];
    } else ends = [graph.step(step, ends, name)];
  }
  return ends[0];
}

/** A module's default export, in this process. A source adds a resource; any other step acts on each chosen table. */
export function modulePlan(script: string, parameters: object | undefined, selector: Selector): StreamPlan {
  return {
    script,
    async transform(pack, context) {
      const { default: exported } = await loadModule(script);
      const first = await stepsOf(exported, parameters);
      if (isSource(first[0])) {
        const name = (first[0] instanceof SourceStream && (await first[0].names()).name) || context.name;
        return withAdded(pack, [
          { descriptor: { name, path: pathFor(name) }, rows: await chain(first, [], name, context) },
        ]);
      }
      const tables = chooseTables(pack, selector);
      return withChanged(pack, tables, async (table) => {
        const steps = table === tables[0] ? first : await stepsOf(exported, parameters);
        return withRows(table, await chain(steps, [table.rows], table.name, context));
      });
    },
  };
}
