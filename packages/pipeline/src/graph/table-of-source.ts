import type { SourceStream } from '@decant/core';
import type { StepScope } from './scope.ts';
import type { Table } from './table.ts';

/** Rows that can't be read stay in the batches' `badRows`, for the error policy. */
export async function tableOf(source: SourceStream, { signal }: Pick<StepScope, 'signal'>): Promise<Table> {
  await source.initialize({ signal });
  return {
    fields: source.fields,
    metadata: source.facts.metadata,
    batches: source.batches({ signal, badRows: 'keep' }),
  };
}
