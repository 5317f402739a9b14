import {
  counted,
  DiscoveredTable,
  type Grid,
  gridOf,
  packText,
  type ReadRequest,
  range,
  type Table,
} from '@decant/core';
import type { Element } from './nodes.ts';
import { type LaidRow, layOut } from './spans.ts';

const CELLS_IN_GRID = 1 << 15;

function gridsOf(rows: readonly LaidRow[]): Grid[] {
  const step = Math.ceil(CELLS_IN_GRID / (rows[0]?.texts.length || 1));
  return range(0, Math.ceil(rows.length / step)).map((index) => {
    const texts = rows.slice(index * step, (index + 1) * step).map((row) => row.texts);
    const grid = gridOf(texts, range(index * step + 1, index * step + 1 + texts.length));
    return { ...grid, cells: packText(texts.flat(), 'untyped') };
  });
}

/** The first and last rows of the header, where the markup says which they are. */
function markedHeader(rows: readonly LaidRow[]): [first: number, last: number] | undefined {
  const first = rows.findIndex(({ texts, isBanner }) => !isBanner && texts.some(Boolean));
  if (!rows[first]?.isHeading) return undefined;
  const end = rows.findIndex(({ isHeading, isBanner }, index) => index > first && (!isHeading || isBanner));
  // Where every cell is a heading, the markup tells nothing apart.
  return [first + 1, end < 0 ? first + 1 : end];
}

/** A table of any page. What its markup leaves open, discovery decides. */
export async function readFoundTable(element: Element, request: ReadRequest): Promise<Table> {
  const rows = layOut(element);
  const header = request.header === undefined && request.range === undefined ? markedHeader(rows) : undefined;
  const titles = header ? range(1, header[0]).filter((row) => rows[row - 1].texts.some(Boolean)) : [];
  if (titles.length > 0) {
    const message = `Left out ${counted(titles.length, 'row')} above the table's header. To read them, use --header.`;
    request.notify({ code: 'TITLE_SKIPPED', message, lines: titles });
  }
  if (header && header[1] > header[0]) {
    const lines = range(header[0], header[1] + 1);
    const message = `The header is on rows ${lines.join(', ')}. If only the first is, use --header ${header[0]}.`;
    request.notify({ code: 'HEADER_JOINED', message, lines });
  }
  const all = gridsOf(rows);
  async function* grids(): AsyncGenerator<Grid> {
    yield* all;
  }
  const table = await DiscoveredTable.in({ unit: 'row', grids }, { ...request, header: header ?? request.header });
  return { facts: { headerLines: table.headerLines }, batches: () => table.batches() };
}
