import { checkCount } from '../check-options.ts';
import type { Field } from '../field.ts';
import type { Notice } from '../notice.ts';
import type { Control, ReadOptions } from '../options.ts';
import { limitRows } from '../steps/limit.ts';
import { runSteps } from '../steps/step.ts';
import { type SourceLike, withSource } from '../streams/source-stream.ts';
import type { Row } from '../values/value.ts';
import { BadRowTally } from './bad-row-tally.ts';

/** How `preview` reads its source, and how much of it. */
export interface PreviewOptions extends ReadOptions, Control {
  /** How many rows to give. The default is 10. */
  rows?: number;
}

/** The first rows of a source. */
export interface Preview {
  readonly dataset: string;
  /** Inferred from the start of the input alone. `describe` looks at every value. */
  readonly fields: readonly Field[];
  /** In the order of `fields`. */
  readonly rows: readonly Row[];
  readonly notices: readonly Notice[];
}

const SAMPLE_ROWS = 1000;

/** The first rows of a source, at once, whatever its size. */
export async function preview(from: SourceLike, options: PreviewOptions = {}): Promise<Preview> {
  const { signal, onProgress, rows: count = 10, ...reading } = options;
  checkCount('rows', count);
  return withSource(from, { ...reading, limit: reading.limit ?? Math.max(count, SAMPLE_ROWS) }, async (input) => {
    await input.initialize({ signal, onProgress });
    const rows: Row[] = [];
    const badRows = new BadRowTally();
    for await (const batch of runSteps(input.batches({ signal, badRows: 'keep' }), [
      limitRows(count).start(input.fields),
    ])) {
      for (const row of input.forCaller(batch).rows()) rows.push(row);
      badRows.add(batch);
    }
    return {
      dataset: (await input.names()).label,
      fields: input.fields,
      rows,
      notices: [...input.notices, ...badRows.notices],
    };
  });
}
