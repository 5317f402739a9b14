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
import { Boundaries, openText, splitText, type TextSource } from '@decant/io';
import { batchOf } from './gathered.ts';
import { findLayout, type Layout } from './layout.ts';
import { RowGatherer } from './row-gatherer.ts';
import { Sequence, type Stretch, unitOf } from './sequence.ts';
import { recordSplitter } from './splitter.ts';

/** Objects, whose keys are the fields. With one to a line, the first reading marks partitions as it goes. */
function tableOfRecords(text: TextSource, stretch: Stretch): Table {
  let names: readonly string[] = [];
  const boundaries = new Boundaries(text, stretch);
  return {
    async *batches(partition?: Partition): AsyncGenerator<RawBatch> {
      for await (const { gathered, rest } of splitText(recordSplitter, text, { ...stretch, ...partition, names })) {
        const { framing, start, line } = rest;
        if (rest.names.length > names.length) names = rest.names;
        if (!partition && framing === 'lines') boundaries.offer({ framing, start, line });
        yield batchOf(gathered, { unit: unitOf(stretch) });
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

export async function* readRecordLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<RawBatch> {
  const text: TextSource = { encoding: 'utf-8', byteOrderMark: false, chunks: () => chunks };
  for await (const { gathered } of recordSplitter.split(text, { framing: 'lines', start: 0, line: 1, names: [] }))
    yield batchOf(gathered, { unit: 'line' });
}

export async function readJson(input: ByteSource, request: ReadRequest, saysLines: boolean): Promise<Table> {
  const text = await openText(input, request.encoding);
  const layout = await findLayout(text, request, saysLines);
  return layout.items === 'records' ? tableOfRecords(text, layout.stretch) : tableOfRows(text, layout, request);
}
