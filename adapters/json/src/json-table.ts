import {
  type ByteSource,
  DiscoveredTable,
  type Field,
  type Grid,
  type Partition,
  type RawBatch,
  type ReadRequest,
  type Table,
} from '@decant/core';
import { Boundaries, openText, type TextSource } from '@decant/io';
import { findLayout, type Layout } from './layout.ts';
import { RecordGatherer } from './record-gatherer.ts';
import { RowGatherer } from './row-gatherer.ts';
import { Sequence, type Stretch, unitOf } from './sequence.ts';

/** Objects, whose keys are the fields. With one to a line, the first reading marks partitions as it goes. */
function tableOfRecords(text: TextSource, stretch: Stretch): Table {
  const names = new Set<string>();
  const boundaries = new Boundaries(text, stretch);
  return {
    async *batches(partition?: Partition): AsyncGenerator<RawBatch> {
      const gatherer = new RecordGatherer({ unit: unitOf(stretch) }, names);
      const sequence = new Sequence(text, { ...stretch, ...partition }, gatherer);
      for await (const batch of sequence.batches()) {
        if (!partition && stretch.framing === 'lines') boundaries.offer(sequence.rest);
        yield batch;
      }
    },
    partitions: async () => boundaries.partitions(),
  };
}

/** Arrays, of which the first may be a header, or bare values. */
async function tableOfRows(text: TextSource, { stretch, items, names }: Layout, request: ReadRequest): Promise<Table> {
  const grids = (): AsyncIterable<Grid> => new Sequence(text, stretch, new RowGatherer(items === 'arrays')).batches();
  const schema = (items === 'values' ? ['value'] : names)?.map((name): Field => ({ name, type: 'string' }));
  const discovered = await DiscoveredTable.in(
    { unit: unitOf(stretch), isTidy: true, grids },
    schema ? { ...request, header: false, schema } : request,
  );
  return { batches: () => discovered.batches() };
}

export function readRecordLines(chunks: AsyncIterable<Buffer>): AsyncIterable<RawBatch> {
  const text: TextSource = { encoding: 'utf-8', byteOrderMark: false, chunks: () => chunks };
  const gatherer = new RecordGatherer({ unit: 'line' }, new Set());
  return new Sequence(text, { framing: 'lines', start: 0, line: 1 }, gatherer).batches();
}

export async function readJson(input: ByteSource, request: ReadRequest, saysLines: boolean): Promise<Table> {
  const text = await openText(input, request.encoding);
  const layout = await findLayout(text, request, saysLines);
  return layout.items === 'records' ? tableOfRecords(text, layout.stretch) : tableOfRows(text, layout, request);
}
