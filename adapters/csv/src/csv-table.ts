import {
  type ByteSource,
  DiscoveredTable,
  type Grid,
  type Partition,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  type Table,
  type TableFacts,
} from '@decant/core';
import { Boundaries, openText, type TextSource } from '@decant/io';
import { parsedGrids } from './parsed-grids.ts';
import { canScan, scannedGrids } from './scanned-grids.ts';
import { type Sniffed, sniff } from './sniff.ts';
import type { Stretch } from './splitter.ts';

/** The table in a CSV file. Its partitions are byte ranges between rows, which the first reading marks as it goes. */
export class CsvTable implements Table {
  readonly sniffed: Sniffed;
  readonly discovered: DiscoveredTable;
  readonly facts: TableFacts;
  readonly #boundaries: Boundaries<Stretch>;

  private constructor(sniffed: Sniffed, discovered: DiscoveredTable, boundaries: Boundaries<Stretch>) {
    this.sniffed = sniffed;
    this.discovered = discovered;
    this.facts = { dialect: sniffed.dialect, headerLines: discovered.headerLines };
    this.#boundaries = boundaries;
  }

  static async open(input: ByteSource, request: ReadRequest, preferredDelimiter: string): Promise<CsvTable> {
    if (request.dataset !== undefined) {
      throw new RunError('NOT_FOUND', `A CSV file is one table, so it has no dataset ${quote(request.dataset)}.`);
    }
    const text = await openText(input, request.encoding);
    const sniffed = await sniff(text, request, preferredDelimiter);
    const boundaries = new Boundaries(text, sniffed.stretch);
    const grids = gridReader(text, sniffed, boundaries, request);
    const discovered = await DiscoveredTable.in(
      { unit: 'line', quotesEveryCell: sniffed.quotesEveryCell, grids },
      request,
    );
    return new CsvTable(sniffed, discovered, boundaries);
  }

  batches(partition?: Partition): AsyncIterable<RawBatch> {
    return this.discovered.batches(partition);
  }

  async partitions(): Promise<Partition[]> {
    return this.#boundaries.partitions();
  }
}

function gridReader(
  text: TextSource,
  { dialect, stretch }: Sniffed,
  boundaries: Boundaries<Stretch>,
  { notify }: ReadRequest,
): (partition?: Partition) => AsyncIterable<Grid> {
  if (!canScan(dialect)) return () => parsedGrids(text, dialect, stretch.start, stretch.line);
  const onBoundary = (boundary: Stretch): void => boundaries.offer(boundary);
  return (partition) =>
    partition
      ? scannedGrids(text, dialect, { ...stretch, ...partition })
      : scannedGrids(text, dialect, stretch, { onBoundary, notify });
}
