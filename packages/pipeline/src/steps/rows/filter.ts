import { counted } from '@decant/core';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import type { Chunk, Edge } from '../../graph/table.ts';
import { eachRow, LEFT_OUT, type RowOptions } from './each-row.ts';
import { checkRowOptions, type RowFunction } from './row-step.ts';

/** Keeps the rows for which the function gives a true value. Fields and spelling stay as they are. */
export function filter<Row = AnyRow>(
  keeps: RowFunction<Readonly<Row>, unknown>,
  options: RowOptions = {},
): Operator<Row> {
  checkRowOptions(options);
  const calling = { fn: keeps as RowFunction, capture: Boolean, onlyReads: true };
  return {
    name: options.name ?? (keeps.name ? `filter ${keeps.name}` : 'filter'),
    settings: [keeps, options.onError],
    async open(input, scope) {
      const edge = await input.asTheyCome();
      async function* chunks(): AsyncGenerator<Chunk> {
        let leftOut = 0;
        for await (const { chunk, results } of eachRow(edge.batches, calling, options, scope)) {
          const rows: number[] = [];
          for (let row = 0; row < results.length; row++) {
            if (!results[row]) leftOut++;
            else if (results[row] !== LEFT_OUT) rows.push(row);
          }
          yield rows.length === chunk.length ? chunk : chunk.take(rows);
        }
        if (leftOut > 0) scope.faults.summarize(`It left out ${counted(leftOut, 'row')}.`);
      }
      // Batches stay batches, so a table with fields keeps them.
      return { ...edge, batches: chunks() } as Edge;
    },
  };
}
