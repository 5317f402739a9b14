// Steps that change no row.

import type { SourceLike } from '@decant/core';
import { checkCount } from '@decant/core';
import { oneAfterAnother } from '../../graph/fan-in.ts';
import type { Operator } from '../../graph/operator.ts';
import { printed } from '../../graph/print-data.ts';
import type { Edge } from '../../graph/table.ts';
import { tableOf } from '../../graph/table-of-source.ts';

/** Hands its rows on. In a layout of stages, it carries them past a stage. */
export function passthrough(name = 'passthrough'): Operator<unknown> {
  return { name, open: (input) => input.asTheyCome() };
}

/** Writes the first rows to the log, and hands all of them on. */
export function print(rows = 10): Operator<unknown> {
  checkCount('rows', rows);
  return {
    name: 'print',
    async open(input, { log }) {
      const edge = await input.asTheyCome();
      return { ...edge, batches: printed(edge.batches, log, rows) } as Edge;
    },
  };
}

/** One table of all that lead to it, followed by those of any further sources. Fields are united by name. */
export function concatenate(...sources: readonly SourceLike[]): Operator<unknown> {
  return {
    name: 'concatenate',
    sources,
    isSource: sources.length > 0,
    async open(input, scope) {
      const edges: Edge[] = input.count > 0 ? [await input.asTheyCome()] : [];
      for (const from of sources) edges.push(await tableOf(scope.source(from), scope));
      return oneAfterAnother(edges, scope);
    },
  };
}
