import { tmpdir } from 'node:os';
import { messageOf, RunError } from './errors.ts';

/** The ways in which a disk refuses more bytes, by the code of the system's or SQLite's error. */
export const NO_ROOM: Readonly<Record<string, string>> = {
  ENOSPC: 'The disk is full.',
  EDQUOT: 'The disk quota is used up.',
  EFBIG: 'It has reached the limit on the size of files.',
  SQLITE_FULL: 'The disk is full.',
  SQLITE_IOERR_WRITE: 'The disk refused a write, and may be full.',
};

/** For a file in the temporary folder, which is neither the source nor the target, and often on another disk. */
export function temporaryFileFailed(cause: unknown): RunError {
  const reason = NO_ROOM[(cause as NodeJS.ErrnoException).code ?? ''] ?? `${messageOf(cause)}.`;
  return new RunError('STORE_FAILED', `A temporary file can't be written. ${reason}`, {
    dataset: tmpdir(),
    hint: 'Set TMPDIR to a folder with more room.',
    cause,
  });
}
