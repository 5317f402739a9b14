import { RunError } from '@decant/core';

export function changedMeanwhile(): RunError {
  return new RunError('CHANGED_MEANWHILE', 'Something else wrote to the file meanwhile, so nothing was written.', {
    hint: 'Run again.',
  });
}

/** For a load that would have added to the file, had it been there at the start. Another mode would not help it. */
export function rethrowAsChanged(error: unknown): never {
  throw error instanceof RunError && error.code === 'ALREADY_EXISTS' ? changedMeanwhile() : error;
}
