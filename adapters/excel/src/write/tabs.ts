// Changes to the workbook's own part, which lists its sheets.
import { quote, RunError } from '@decant/core';
import { FULL_NAME, formulaOfText, tabNameFor, WRITTEN_RANGE } from '../sheet/tab-names.ts';
import type { Element } from '../xml/element.ts';
import { escapeOffice, unescapeOffice, unescapeXml } from '../xml/escapes.ts';

const ORDER = [
  'fileVersion',
  'fileSharing',
  'workbookPr',
  'AlternateContent',
  'revisionPtr',
  'workbookProtection',
  'bookViews',
  'sheets',
  'functionGroups',
  'externalReferences',
  'definedNames',
  'calcPr',
];
/** Excel's limit for text in a formula. */
const LONGEST_NAME = 255;

/** Gives the name on the tab. */
export function addTab(root: Element, name: string, linkId: string, linkNamespace: string): string {
  const tab = tabNameFor(name);
  const sheets = root.ensure('sheets', ORDER);
  const others = sheets.children;
  const isTaken = others.some(
    (sheet) => unescapeOffice(unescapeXml(sheet.get('name') ?? '')).toLowerCase() === tab.toLowerCase(),
  );
  if (isTaken || name.length > LONGEST_NAME) {
    throw new RunError(
      'INVALID_OPTION',
      `The sheet can't be named ${quote(isTaken ? tab : name)}: that name is ${isTaken ? 'taken' : 'too long'}.`,
      {
        hint: 'Give another, as in book.xlsx#orders.',
      },
    );
  }
  const sheetId = others.reduce((next, sheet) => Math.max(next, Number(sheet.get('sheetId') ?? 0) + 1), 1);
  const sheet = sheets.add('sheet').set({ name: unescapeXml(escapeOffice(tab)), sheetId, 'r:id': linkId });
  if (root.get('xmlns:r') !== linkNamespace) sheet.set({ 'xmlns:r': linkNamespace });
  if (tab !== name) {
    const fullName = root.ensure('definedNames', ORDER).add('definedName', escapeOffice(formulaOfText(name)));
    fullName.set({ name: FULL_NAME, localSheetId: others.length, hidden: 1 });
  }
  return tab;
}

/** Records that a sheet is one plain table down to this cell, or, given none, that it may not be. */
export function markWritten(root: Element, linkId: string, lastCell: string | undefined): void {
  const sheets = root.ensure('sheets', ORDER).children;
  const index = sheets.findIndex((sheet) => sheet.get('id') === linkId);
  root
    .child('definedNames')
    ?.remove((name) => name.get('name') === WRITTEN_RANGE && name.get('localSheetId') === String(index));
  if (lastCell !== undefined) {
    const tab = unescapeOffice(unescapeXml(sheets[index].get('name') ?? ''));
    const range = root
      .ensure('definedNames', ORDER)
      .add('definedName', escapeOffice(`'${tab.replaceAll("'", "''")}'!$A$1:${lastCell}`));
    range.set({ name: WRITTEN_RANGE, localSheetId: index, hidden: 1 });
  }
  root.remove((child) => child.name === 'definedNames' && child.children.length === 0);
}

/** A sheet's view must belong to one of the workbook's. */
export function ensureView(root: Element): void {
  root.ensure('bookViews', ORDER).ensure('workbookView', []);
}

export function removeTab(root: Element, linkId: string): void {
  const sheets = root.ensure('sheets', ORDER);
  const index = sheets.children.findIndex((sheet) => sheet.get('id') === linkId);
  sheets.remove((sheet) => sheet.get('id') === linkId);
  const activeTab = sheets.children.findIndex((sheet) => (sheet.get('state') ?? 'visible') === 'visible');
  if (activeTab < 0)
    throw new RunError('UNSUPPORTED', "It can't be removed, because a workbook needs a visible sheet.");
  for (const view of root.child('bookViews')?.children ?? []) view.set({ activeTab, firstSheet: 0 });

  // Names that belong to a sheet refer to it by its place.
  const names = root.child('definedNames');
  const placeOf = (name: Element): number => Number(name.get('localSheetId') ?? -1);
  names?.remove((name) => placeOf(name) === index);
  for (const name of names?.children ?? []) if (placeOf(name) > index) name.set({ localSheetId: placeOf(name) - 1 });
  root.remove((child) => child === names && child.children.length === 0);
}

export function recalculateOnLoad(root: Element): void {
  root.ensure('calcPr', ORDER).set({ fullCalcOnLoad: 1 });
}
