// The container of an XLS file, [MS-CFB]. The cfb package runs out of memory on a file whose sectors form a loop.
import { damaged } from '../refusals.ts';

const HEADER = {
  sectorShift: 30,
  tableCount: 44,
  directory: 48,
  miniCutoff: 56,
  miniTable: 60,
  moreTables: 68,
  tables: 76,
  end: 512,
};
const ENTRY = { nameLength: 64, left: 68, right: 72, child: 76, start: 116, size: 120, end: 128 };
const MINI_SECTOR_BYTES = 64;
const LINK_BYTES = 4;

/** Joins the sectors of a chain, in which `table` gives each sector's successor. */
function chainOf(sectors: Buffer, sectorBytes: number, table: Buffer, start: number, size?: number): Buffer {
  const pieces: Buffer[] = [];
  const count = Math.ceil((size ?? Number.POSITIVE_INFINITY) / sectorBytes);
  const seen = new Set<number>();
  for (let sector = start; sector >= 0 && pieces.length < count; sector = table.readInt32LE(sector * LINK_BYTES)) {
    if (seen.has(sector)) throw damaged('its sectors form a loop');
    seen.add(sector);
    pieces.push(sectors.subarray(sector * sectorBytes, (sector + 1) * sectorBytes));
  }
  // Only the last sector may be short, as some programs leave it.
  const bytes = Buffer.concat(pieces);
  const hasGap = pieces.slice(0, -1).some((piece) => piece.length < sectorBytes);
  if (hasGap || bytes.length < (size ?? 0)) throw damaged('part of it is missing');
  return bytes.subarray(0, size);
}

function allocationTable(file: Buffer, sectors: Buffer, sectorBytes: number): Buffer {
  const count = file.readUInt32LE(HEADER.tableCount);
  if (count * sectorBytes > sectors.length) throw damaged('part of it is missing');
  const sectorAt = (sector: number): Buffer => {
    if (sector < 0 || sector * sectorBytes >= sectors.length) throw damaged('part of it is missing');
    return sectors.subarray(sector * sectorBytes, (sector + 1) * sectorBytes);
  };
  const pieces: Buffer[] = [];
  let list = file.subarray(HEADER.tables, HEADER.end);
  let next = file.readInt32LE(HEADER.moreTables);
  while (pieces.length < count) {
    if (list.length === 0) {
      list = sectorAt(next).subarray(0, -LINK_BYTES);
      next = sectorAt(next).readInt32LE(sectorBytes - LINK_BYTES);
    }
    pieces.push(sectorAt(list.readInt32LE()));
    list = list.subarray(LINK_BYTES);
  }
  return Buffer.concat(pieces);
}

/** The streams at the top of a compound file, by their names in lower case. An embedded workbook lies deeper. */
export function streamsIn(file: Buffer): Map<string, () => Buffer> {
  const shift = file.readUInt16LE(HEADER.sectorShift);
  if (shift !== 9 && shift !== 12) throw damaged('its header is unreadable');
  const sectorBytes = 2 ** shift;
  const sectors = file.subarray(sectorBytes);
  const table = allocationTable(file, sectors, sectorBytes);
  const chain = (start: number, size?: number): Buffer => chainOf(sectors, sectorBytes, table, start, size);
  const directory = chain(file.readInt32LE(HEADER.directory));

  const contentOf = (entry: Buffer): Buffer => {
    const [start, size] = [entry.readInt32LE(ENTRY.start), entry.readUInt32LE(ENTRY.size)];
    if (size >= file.readUInt32LE(HEADER.miniCutoff)) return chain(start, size);
    const miniSectors = chain(directory.readInt32LE(ENTRY.start));
    return chainOf(miniSectors, MINI_SECTOR_BYTES, chain(file.readInt32LE(HEADER.miniTable)), start, size);
  };

  const streams = new Map<string, () => Buffer>();
  const siblings = new Set([directory.readInt32LE(ENTRY.child)]);
  for (const index of siblings) {
    if (index < 0) continue;
    const entry = directory.subarray(index * ENTRY.end, (index + 1) * ENTRY.end);
    const name = entry.toString('utf16le', 0, entry.readUInt16LE(ENTRY.nameLength) - 2);
    streams.set(name.toLowerCase(), () => contentOf(entry));
    siblings.add(entry.readInt32LE(ENTRY.left)).add(entry.readInt32LE(ENTRY.right));
  }
  return streams;
}
