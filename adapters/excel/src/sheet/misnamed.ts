import { type ByteSource, RunError } from '@decant/core';
import { firstBytes } from '@decant/io';

/** Many programs export markup under a workbook's name. What no other format has taken ends up here. */
export async function refuseMarkup(input: ByteSource): Promise<void> {
  const start = (await firstBytes(input, 1024)).toString();
  if (!start.trimStart().startsWith('<')) return;
  const kind = start.includes('office:spreadsheet') ? 'an Excel 2003 XML spreadsheet' : 'HTML or XML';
  throw new RunError('UNKNOWN_FORMAT', `It is ${kind}, not the workbook that its name says.`, {
    hint: 'Open it in a spreadsheet program, and save it as XLSX.',
  });
}
