import type { Adapter, ByteSource, FileStore } from '@decant/core';
import { openZip, storeFormat } from '@decant/io';
import { odsSheets } from './ods/workbook.ts';
import { refuseMarkup } from './sheet/misnamed.ts';
import { catalogOf, type Sheet } from './sheet/sheet-table.ts';
import { editWorkbook } from './write/editor.ts';
import { COMPOUND_SIGNATURE } from './xls/compound-file.ts';
import { xlsSheets } from './xls/workbook.ts';
import { openWorkbook } from './xlsx/workbook.ts';

async function isZipWith(pattern: RegExp, start: string, input: ByteSource): Promise<boolean> {
  if (!start.startsWith('PK\x03\x04')) return false;
  const zip = await openZip(input).catch(() => undefined);
  return zip?.names.some((name) => pattern.test(name)) ?? false;
}

function opener(sheetsOf: (input: ByteSource) => Promise<readonly Sheet[]>): FileStore['open'] {
  return async (input) => {
    await refuseMarkup(input);
    return catalogOf(await sheetsOf(input));
  };
}

const xlsx = storeFormat(
  {
    name: 'xlsx',
    extensions: ['.xlsx'],
    mediaTypes: ['application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
    hasSignature: true,
    recognises: (start, input) => isZipWith(/^xl\/[^/]+\.(xml|bin)$/i, start, input),
  },
  { open: opener(async (input) => (await openWorkbook(input)).sheets), edit: editWorkbook },
);

const xls = storeFormat(
  {
    name: 'xls',
    extensions: ['.xls'],
    mediaTypes: ['application/vnd.ms-excel'],
    hasSignature: true,
    // An encrypted XLSX is a compound file too, and is refused as such here.
    recognises: (start) => start.startsWith(COMPOUND_SIGNATURE),
  },
  { open: opener(xlsSheets) },
);

const ods = storeFormat(
  {
    name: 'ods',
    extensions: ['.ods'],
    mediaTypes: ['application/vnd.oasis.opendocument.spreadsheet'],
    hasSignature: true,
    recognises: (start, input) => isZipWith(/^content\.xml$/, start, input),
  },
  { open: opener(odsSheets) },
);

export const excelAdapter: Adapter = { formats: [xlsx, xls, ods] };
