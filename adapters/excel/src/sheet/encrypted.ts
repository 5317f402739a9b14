import { DataError } from '@decant/core';

export function encrypted(): DataError {
  return new DataError('BAD_SYNTAX', 'The workbook is encrypted.', { hint: 'Save it without a password.' });
}
