import { BatchQueue } from '../../graph/batch-queue.ts';
import { type Context, StepContext } from '../../graph/context.ts';
import { toBatch } from '../../graph/gather.ts';
import type { Operator } from '../../graph/operator.ts';
import type { Chunk, Edge } from '../../graph/table.ts';
import { checkOptionNames } from '../check-options.ts';

/** A function that takes no rows. It runs when every row has passed the steps before it, and none the steps after it. */
export function contextStep(fn: (context: Context) => unknown, options: { name?: string } = {}): Operator<unknown> {
  checkOptionNames(options, ['name']);
  return {
    name: options.name ?? (fn.name || 'context step'),
    settings: fn,
    async open(input, scope) {
      const edge = await input.asTheyCome();
      const queue = new BatchQueue();
      scope.defer(() => queue.close());
      async function* chunks(): AsyncGenerator<Chunk> {
        for await (const chunk of edge.batches) queue.add(toBatch(chunk));
        await fn(new StepContext(scope));
        yield* queue.drain();
      }
      return { ...edge, batches: chunks() } as Edge;
    },
  };
}
