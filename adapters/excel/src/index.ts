import type { Adapter, ByteSource } from '@decant/core';
import { openZip, storeFormat } from '@decant/io';
import { odsSheets } from './ods/workbook.ts';
import { catalogOf } from './sheet/sheet-table.ts';
import { editWorkbook } from './write/editor.ts';
import { xlsSheets } from './xls/workbook.ts';
import { openWorkbook } from './xlsx/workbook.ts';

async function isZipWith(pattern: RegExp, start: string, input: ByteSource): Promise<boolean> {
  if (!start.startsWith('PK\x03\x04')) return false;
  const zip = await openZip(input).catch(() => undefined);
  return zip?.names.some((name) => pattern.test(name)) ?? false;
}

const xlsx = storeFormat(
  {
    name: 'xlsx',
    extensions: ['.xlsx'],
    mediaTypes: ['application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
    hasSignature: true,
    recognises: (start, input) => isZipWith(/^xl\/[^/]+\.(xml|bin)$/i, start, input),
  },
  { open: async (input) => catalogOf((await openWorkbook(input)).sheets), edit: editWorkbook },
);

const xls = storeFormat(
  {
    name: 'xls',
    extensions: ['.xls'],
    mediaTypes: ['application/vnd.ms-excel'],
    hasSignature: true,
    // An encrypted XLSX is a compound file too, and is refused as such here.
    recognises: (start) => start.startsWith('\xd0\xcf\x11\xe0'),
  },
  { open: async (input) => catalogOf(await xlsSheets(input)) },
);

const ods = storeFormat(
  {
    name: 'ods',
    extensions: ['.ods'],
    mediaTypes: ['application/vnd.oasis.opendocument.spreadsheet'],
    hasSignature: true,
    recognises: (start, input) => isZipWith(/^content\.xml$/, start, input),
  },
  { open: async (input) => catalogOf(await odsSheets(input)) },
);

export const excelAdapter: Adapter = { formats: [xlsx, xls, ods] };
