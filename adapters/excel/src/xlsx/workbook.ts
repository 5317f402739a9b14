import { type ByteSource, type Epoch, quote } from '@decant/core';
import { openZip } from '@decant/io';
import { damaged, noWorkbookIn, unreadable } from '../refusals.ts';
import { type Look, lookOf } from '../sheet/number-formats.ts';
import type { Sheet } from '../sheet/sheet-table.ts';
import { FULL_NAME, tabNameFor, textOfFormula, WRITTEN_RANGE } from '../sheet/tab-names.ts';
import { type Element, readElement } from '../xml/element.ts';
import { unescapeOffice, unescapeXml } from '../xml/escapes.ts';
import { visitElements } from '../xml/scanner.ts';
import { type Lookups, recordCells } from './cell-reader.ts';
import { Package, type Relationship } from './package.ts';
import { readSharedStrings } from './strings.ts';

export interface Worksheet extends Sheet {
  readonly tab: string;
  readonly link: Relationship | undefined;
}

export interface Workbook {
  readonly parts: Package;
  readonly path: string;
  readonly relationships: readonly Relationship[];
  readonly epoch: Epoch;
  /** The sheets that have cells. */
  readonly sheets: readonly Worksheet[];
}

async function readLooks(styles: ByteSource | undefined): Promise<Look[]> {
  const codes = new Map<number, string>();
  const ids: number[] = [];
  await visitElements(styles, (_, xml, parent) => {
    if (parent === 'numFmts') codes.set(Number(xml.attribute('numFmtId')), xml.attribute('formatCode') ?? '');
    if (parent === 'cellXfs') ids.push(Number(xml.attribute('numFmtId') ?? 0));
  });
  return ids.map((id) => lookOf(id, codes));
}

function localName(root: Element, index: number, wanted: string): string | undefined {
  const isOwn = (name: Element): boolean => name.get('name') === wanted && name.get('localSheetId') === String(index);
  return root.child('definedNames')?.children.find(isOwn)?.content.join('');
}

/** A spreadsheet program keeps the range up to date as rows are inserted and deleted. */
function writtenRowsOf(root: Element, index: number): number | undefined {
  const lastRow = /!\$A\$1:\$[A-Z]+\$(\d+)$/.exec(localName(root, index, WRITTEN_RANGE) ?? '')?.[1];
  return lastRow === undefined ? undefined : Number(lastRow);
}

/** The name that a sheet was written under, unless it has been renamed since. */
function fullNameOf(root: Element, index: number, tab: string): string {
  const formula = localName(root, index, FULL_NAME);
  const name = formula === undefined ? tab : textOfFormula(unescapeOffice(unescapeXml(formula)));
  return tabNameFor(name) === tab ? name : tab;
}

export async function openWorkbook(input: ByteSource): Promise<Workbook> {
  const parts = new Package(await openZip(input));
  const entry = (await parts.relationshipsOf('')).find(({ kind }) => kind === 'officeDocument');
  const path = entry?.path ?? parts.nameOf('xl/workbook.xml');
  if (path.endsWith('.bin')) {
    throw unreadable('It is a binary workbook (XLSB)');
  }
  const main = parts.part(path);
  const root = main && (await readElement(main));
  if (root?.name !== 'workbook') throw noWorkbookIn('a zip archive');

  const is1904 = /^(1|true)$/i.test(root.child('workbookPr')?.get('date1904') ?? '');
  const epoch = is1904 ? 1904 : root.child('fileVersion')?.get('appName') === 'Calc' ? 1899 : 1900;
  const relationships = await parts.relationshipsOf(path);
  const partOf = (wanted: string): ByteSource | undefined =>
    parts.part(relationships.find(({ kind }) => kind === wanted)?.path ?? `xl/${wanted}.xml`);
  const readLookups = async (): Promise<Lookups> => ({
    strings: await readSharedStrings(partOf('sharedStrings')),
    looks: await readLooks(partOf('styles')),
    epoch,
  });
  let lookups: Promise<Lookups> | undefined;

  const sheets = (root.child('sheets')?.children ?? []).flatMap((element, index): Worksheet[] => {
    const id = element.get('id');
    const tab = unescapeOffice(unescapeXml(element.get('name') ?? ''));
    const name = fullNameOf(root, index, tab);
    const link = relationships.find((other) => other.id === id);
    // A module of macros is listed as a sheet with no part.
    if (!id || (link && link.kind !== 'worksheet')) return [];
    const record: Sheet['record'] = async (...options) => {
      const part = parts.part(link?.path);
      if (!part) throw damaged(`the sheet ${quote(name)} is missing`);
      lookups ??= readLookups();
      await recordCells(part, await lookups, ...options);
    };
    return [{ name, tab, link, record, writtenRows: writtenRowsOf(root, index) }];
  });
  return { parts, path, relationships, epoch, sheets };
}
