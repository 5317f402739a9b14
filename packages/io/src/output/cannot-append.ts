import { RunError } from '@decant/core';

export function cannotAppend(reason: string): RunError {
  return new RunError('UNSUPPORTED', `Rows can't be appended, because ${reason}.`, {
    hint: 'Copy it to a new file first.',
  });
}
