import { quote } from './wording.ts';

/** The data is at fault: the command line exits with 1. */
export type DataErrorCode =
  | 'BAD_ROW'
  | 'BAD_VALUE'
  | 'BAD_SYNTAX'
  | 'BAD_ENCODING'
  | 'LIMIT_EXCEEDED'
  | 'TOO_MANY_REJECTS'
  | 'FIELD_MISMATCH'
  | 'CONSTRAINT_VIOLATED'
  | 'CHECK_FAILED'
  | 'STEP_FAILED'
  | 'NO_ROWS';

/** The job could not run: the command line exits with 2. */
export type RunErrorCode =
  | 'INVALID_OPTION'
  | 'INVALID_STATE'
  | 'NOT_FOUND'
  | 'ALREADY_EXISTS'
  | 'AMBIGUOUS_DATASET'
  | 'UNKNOWN_FIELD'
  | 'UNKNOWN_FORMAT'
  | 'UNSUPPORTED'
  | 'CONNECTION_FAILED'
  | 'ADDRESS_REFUSED'
  | 'STORE_FAILED'
  | 'CHANGED_MEANWHILE'
  | 'OUTPUT_CLOSED'
  | 'ABORTED'
  | 'COMMIT_IN_DOUBT'
  | 'PARTIAL_COMMIT';

/** What went wrong. Codes are stable, and messages are not. */
export type ErrorCode = DataErrorCode | RunErrorCode;

/** Where a fault lies. Text sources count lines; all others count rows. Both start at 1. */
export interface Place {
  /** In a pipeline. */
  phase?: string;
  step?: string;
  dataset?: string;
  line?: number;
  row?: number;
  field?: string;
  value?: string;
}

/** What an error says beside its reason. */
export interface ErrorDetails extends Place {
  /** What to do next. */
  hint?: string;
  cause?: unknown;
}

export function placeText({ phase, step, dataset, line, row, field }: Place): string {
  const parts = [dataset, line && `line ${line}`, row && `row ${row}`, field !== undefined && `field ${quote(field)}`];
  const inPipeline = [
    phase && `Phase ${quote(phase)}`,
    step && step !== phase && `${phase ? 'step' : 'Step'} ${quote(step)}`,
  ];
  return [...inPipeline, ...parts].filter(Boolean).join(', ');
}

function fullMessage(where: Place, reason: string, hint: string | undefined): string {
  const place = placeText(where);
  return `${place && `${place}: `}${reason}${hint ? ` ${hint}` : ''}`;
}

/** Every error that Decant raises. Branch on `code`, which is stable; the message is for people. */
export abstract class DecantError extends Error {
  /** What kind of fault it is. */
  abstract readonly code: ErrorCode;
  /** What went wrong, without the place and the hint that `message` adds. */
  readonly reason: string;
  /** The dataset, line or row, field and value, as far as they are known. */
  readonly where: Place;
  /** What to do next. It names options by their flags, as in `--max-rejects` for `maxRejects`. */
  readonly hint: string | undefined;

  constructor(reason: string, { hint, cause, ...where }: ErrorDetails = {}) {
    super(fullMessage(where, reason, hint), cause === undefined ? {} : { cause });
    this.reason = reason;
    this.where = where;
    this.hint = hint;
  }

  /** The code, the message, the place and the hint, with no stack or cause. */
  toJSON(): object {
    return { code: this.code, message: this.message, where: this.where, hint: this.hint };
  }
}

/** The data failed: a bad row, a value that a target can't hold, a broken key. */
export class DataError extends DecantError {
  override readonly name: string = 'DataError';
  readonly code: DataErrorCode;

  constructor(code: DataErrorCode, reason: string, details?: ErrorDetails) {
    super(reason, details);
    this.code = code;
  }
}

/** The job could not run: a missing file, a wrong option, a dead server. */
export class RunError extends DecantError {
  override readonly name: string = 'RunError';
  readonly code: RunErrorCode;

  constructor(code: RunErrorCode, reason: string, details?: ErrorDetails) {
    super(reason, details);
    this.code = code;
  }
}

/** For a store that was lost while it committed. Unlike after any other error, running again may repeat the rows. */
export function commitInDoubt(cause: unknown, hint = 'Look before you run again.'): RunError {
  const why = cause instanceof DecantError ? cause.reason : messageOf(cause);
  const reason = `It is not known whether the commit landed, so it has all the rows or none of them. ${why}`;
  return new RunError('COMMIT_IN_DOUBT', reason, { hint, cause });
}

/** A target failed to commit after others had. */
export class PartialCommitError extends RunError {
  override readonly name: string = 'PartialCommitError';
  /** The targets that hold the whole result. */
  readonly landed: readonly string[];
  /** Those that are as they were, but for the first if the `cause` has the code `COMMIT_IN_DOUBT`. */
  readonly notLanded: readonly string[];

  constructor(landed: readonly string[], notLanded: readonly string[], cause: unknown) {
    const isInDoubt = cause instanceof RunError && cause.code === 'COMMIT_IN_DOUBT';
    const rest = `${isInDoubt ? 'Not known to be written' : 'Not written'}: ${notLanded.join(', ')}`;
    super('PARTIAL_COMMIT', `Written in full: ${landed.join(', ')}. ${rest}.`, { hint: messageOf(cause), cause });
    this.landed = landed;
    this.notLanded = notLanded;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Says in which step of a pipeline an error arose, unless it names one already. Foreign errors become STEP_FAILED. */
export function inStep(error: unknown, step: string): DecantError {
  if (!(error instanceof DecantError)) return new DataError('STEP_FAILED', messageOf(error), { step, cause: error });
  // Changed in place, so that a subclass keeps what it carries.
  error.where.step ??= step;
  error.message = fullMessage(error.where, error.reason, error.hint);
  return error;
}

/** Says which dataset an error belongs to, so that adapters need not. Foreign errors become STORE_FAILED. */
export function inDataset(error: unknown, dataset: string): unknown {
  if (!(error instanceof DecantError)) {
    return new RunError('STORE_FAILED', messageOf(error), { dataset, cause: error });
  }
  if (error.where.dataset !== undefined || error instanceof PartialCommitError) return error;
  const details = { ...error.where, dataset, hint: error.hint, cause: error.cause };
  if (error instanceof DataError) return new DataError(error.code, error.reason, details);
  return error instanceof RunError ? new RunError(error.code, error.reason, details) : error;
}
