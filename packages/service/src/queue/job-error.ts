import { DataError, DecantError, messageOf, RunError } from '@decant/core';
import type { JobError } from './job.ts';

export function toJobError(thrown: unknown): JobError {
  const error = thrown instanceof DecantError ? thrown : new RunError('STORE_FAILED', messageOf(thrown));
  const { code, message, reason, where, hint } = error;
  return { code, message, reason, where, hint, isDataError: error instanceof DataError };
}

/** The error as the handler threw it, to be thrown again. */
export function fromJobError({ code, reason, where, hint, isDataError }: JobError): DecantError {
  return isDataError
    ? new DataError(code as DataError['code'], reason, { ...where, hint })
    : new RunError(code as RunError['code'], reason, { ...where, hint });
}
