import { readFileSync } from 'node:fs';
import { openZip, ZipWriter } from '@decant/io';
import { fromBytes, type ReadOptions } from 'decant';
import { collect, readAll } from '../../../test/helpers.ts';

const MAIN = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const LINKS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export async function zipOf(parts: Record<string, string | Uint8Array>, level?: number) {
  const chunks: Uint8Array[] = [];
  const zip = await ZipWriter.open({ write: async (bytes) => void chunks.push(bytes) });
  for (const [name, content] of Object.entries(parts)) await zip.add(name, [Buffer.from(content)], level);
  await zip.finish();
  return Buffer.concat(chunks);
}

export async function partsOf(path: string) {
  const bytes = readFileSync(path);
  const zip = await openZip({
    size: bytes.length,
    async *chunks(start, end) {
      yield bytes.subarray(start, end);
    },
  });
  const parts: Record<string, string> = {};
  for (const name of zip.names)
    parts[name] = Buffer.concat(await collect(zip.file(name)?.chunks() as AsyncIterable<Buffer>)).toString();
  return parts;
}

export function links(...targets: [kind: string, target: string][]) {
  const items = targets.map(
    ([kind, target], index) => `<Relationship Id="rId${index + 1}" Type="${LINKS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${items.join('')}</Relationships>`;
}

/** A string is text, unless it is the markup of a cell. */
export type Cell = string | number | null;

function cellMarkup(cell: Cell) {
  if (cell === null) return '<c/>';
  if (typeof cell === 'number') return `<c><v>${cell}</v></c>`;
  return cell.startsWith('<c') ? cell : `<c t="inlineStr"><is><t>${cell}</t></is></c>`;
}

export interface Extras {
  /** Style 1 has the first of these: a code, or a built-in id. */
  formats?: (string | number)[];
  strings?: string[];
  properties?: string;
  afterRows?: string;
}

/** The parts of a workbook with one sheet, `data`, in the order that is worst for streaming. */
export function xlsxParts(
  rows: Cell[][] | string,
  { formats = [], strings = [], properties = '', afterRows = '' }: Extras = {},
): Record<string, string> {
  const data =
    typeof rows === 'string' ? rows : rows.map((row) => `<row>${row.map(cellMarkup).join('')}</row>`).join('');
  const codes = formats.map((code, index) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + index}" formatCode='${code}'/>` : '',
  );
  const styles = formats.map((code, index) => `<xf numFmtId="${typeof code === 'string' ? 164 + index : code}"/>`);
  return {
    'xl/worksheets/one.xml': `<worksheet xmlns="${MAIN}"><sheetData>${data}</sheetData>${afterRows}</worksheet>`,
    'xl/sharedStrings.xml': `<sst xmlns="${MAIN}">${strings.map((item) => `<si>${item}</si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet xmlns="${MAIN}"><numFmts>${codes.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/workbook.xml': `<workbook xmlns="${MAIN}" xmlns:r="${LINKS}"><workbookPr ${properties}/><sheets><sheet name="data" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links(
      ['worksheet', '/xl/worksheets/one.xml'],
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
    ),
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    '[Content_Types].xml': '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
  };
}

export function prefixed(parts: Record<string, string>) {
  const addPrefix = (xml: string) => xml.replace(/<(\/?)(?=\w)/g, '<$1x:').replace('xmlns=', 'xmlns:x=');
  return Object.fromEntries(
    Object.entries(parts).map(([name, xml]) => [name, xml.includes(MAIN) ? addPrefix(xml) : xml]),
  );
}

export function readBytes(bytes: Uint8Array, name: string, options: ReadOptions = {}) {
  return readAll(fromBytes(bytes, { name, ...options }));
}

export async function readSheet(rows: Cell[][] | string, extras?: Extras, options?: ReadOptions) {
  return readBytes(await zipOf(xlsxParts(rows, extras)), 'book.xlsx', options);
}
