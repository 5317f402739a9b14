import type { Adapter, ByteSource, FileStore } from '@decant/core';
import { openZip, storeFormat } from '@decant/io';
import type { Sheet } from './sheet/sheet-table.ts';
import { COMPOUND_SIGNATURE } from './xls/signature.ts';

async function isZipWith(pattern: RegExp, start: string, input: ByteSource): Promise<boolean> {
  if (!start.startsWith('PK\x03\x04')) return false;
  const zip = await openZip(input).catch(() => undefined);
  return zip?.names.some((name) => pattern.test(name)) ?? false;
}

function opener(sheetsOf: (input: ByteSource) => Promise<readonly Sheet[]>): FileStore['open'] {
  return async (input) => {
    await (await import('./sheet/misnamed.ts')).refuseMarkup(input);
    return (await import('./sheet/sheet-table.ts')).catalogOf(await sheetsOf(input));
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
  {
    open: opener(async (input) => (await (await import('./xlsx/workbook.ts')).openWorkbook(input)).sheets),
    edit: async (output, existing) => (await import('./write/editor.ts')).editWorkbook(output, existing),
  },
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
  { open: opener(async (input) => (await import('./xls/workbook.ts')).xlsSheets(input)) },
);

const ods = storeFormat(
  {
    name: 'ods',
    extensions: ['.ods'],
    mediaTypes: ['application/vnd.oasis.opendocument.spreadsheet'],
    hasSignature: true,
    recognises: (start, input) => isZipWith(/^content\.xml$/, start, input),
  },
  { open: opener(async (input) => (await import('./ods/workbook.ts')).odsSheets(input)) },
);

export const excelAdapter: Adapter = { formats: [xlsx, xls, ods] };
