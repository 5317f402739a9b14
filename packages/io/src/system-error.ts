import { DecantError, messageOf, NO_ROOM, RunError } from '@decant/core';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file or folder.',
  ENOTDIR: 'Part of the path is not a folder.',
  EISDIR: 'It is a folder.',
  ENAMETOOLONG: 'The name is too long for a file.',
  EACCES: 'Permission denied.',
  EPERM: 'Permission denied.',
  EROFS: 'The file system is read-only.',
  ...NO_ROOM,
};

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Rethrows an error of the operating system in plain words, without the name of any temporary file. */
export function rethrowPlainly(error: unknown): never {
  if (error instanceof DecantError) throw error;
  const code = codeOf(error) ?? '';
  throw new RunError(code === 'ENOENT' ? 'NOT_FOUND' : 'STORE_FAILED', REASONS[code] ?? messageOf(error), {
    cause: error,
  });
}

/** For `.catch`: a path that doesn't exist gives nothing. */
export function unlessMissing(error: unknown): undefined {
  return codeOf(error) === 'ENOENT' ? undefined : rethrowPlainly(error);
}
