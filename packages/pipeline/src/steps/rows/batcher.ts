import { isDeepStrictEqual } from 'node:util';
import { Batch, joinColumns, range } from '@decant/core';
import type { Operator } from '../../graph/operator.ts';
import { Records } from '../../graph/records.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Chunk, Edge } from '../../graph/table.ts';
import { checkPositive } from '../check-options.ts';

function joinBatches(parts: readonly Batch[]): Batch {
  const [{ fields, origin }] = parts;
  const columns = fields.map((_, index) => joinColumns(parts.map((part) => part.columns[index])));
  return new Batch(fields, { columns, origin, positions: parts.flatMap(({ positions }) => Array.from(positions)) });
}

function joinRecords(parts: readonly Chunk[], scope: StepScope): Records {
  const all = parts.map((part) => Records.of(part, scope.presenters));
  const joined = new Records(all[0].like);
  for (const { records, bases, indexes } of all)
    for (const [row, record] of records.entries()) joined.push(record, bases[row], indexes[row]);
  return joined;
}

/** Regroups the rows, so that the next step gets this many at a time. A batch is cut short where a source's file ends. */
export function batcher(size: number): Operator<unknown> {
  checkPositive('size', size);
  return {
    name: 'batcher',
    settings: size,
    async open(input, scope) {
      const edge = await input.asTheyCome();
      let parts: Chunk[] = [];
      let held = 0;
      const flush = (): Chunk => {
        const all = parts;
        [parts, held] = [[], 0];
        if (all.length === 1) return all[0];
        return edge.fields ? joinBatches(all as Batch[]) : joinRecords(all, scope);
      };
      async function* chunks(): AsyncGenerator<Chunk> {
        for await (const chunk of edge.batches) {
          if (chunk.length === 0) yield chunk;
          else if (held > 0 && !isDeepStrictEqual(chunk.origin, parts[0].origin)) yield flush();
          for (let from = 0; from < chunk.length; ) {
            const count = Math.min(size - held, chunk.length - from);
            parts.push(chunk.take(range(from, from + count)));
            from += count;
            held += count;
            if (held === size) yield flush();
          }
        }
        if (held > 0) yield flush();
      }
      return { ...edge, batches: chunks() } as Edge;
    },
  };
}
