import { DataError, RunError } from '@decant/core';

export function damaged(why: string): DataError {
  return new DataError('BAD_SYNTAX', `The workbook is damaged or cut short: ${why}.`);
}

export function encrypted(): DataError {
  return new DataError('BAD_SYNTAX', 'The workbook is encrypted.', { hint: 'Save it without a password.' });
}

export function noWorkbookIn(container: string): RunError {
  return new RunError('UNKNOWN_FORMAT', `It is ${container} with no workbook in it.`);
}

/** For a kind of workbook that a spreadsheet program can open, and Decant can't. */
export function unreadable(what: string): RunError {
  return new RunError('UNSUPPORTED', `${what}, which can't be read.`, { hint: 'Save it as XLSX.' });
}
