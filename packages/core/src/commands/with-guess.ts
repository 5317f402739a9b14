import { isDeepStrictEqual } from 'node:util';
import { DecantError, type ErrorCode } from '../errors.ts';
import type { Control } from '../options.ts';
import { inEssence } from '../streams/guess.ts';
import type { SourceStream } from '../streams/source-stream.ts';

/** A value that a target refuses may be text after all, and a field that isn't there may still come. */
const MAY_COME_OF_GUESS: readonly ErrorCode[] = [
  'BAD_VALUE',
  'CONSTRAINT_VIOLATED',
  'LIMIT_EXCEEDED',
  'FIELD_MISMATCH',
  'UNKNOWN_FIELD',
];

/**
 * Runs `work`, which reads a source once, on the types of its first rows. If later rows show other types, the work is
 * undone and runs again on those. Nobody else may be reading the source.
 */
export async function withGuess<T>(
  source: SourceStream,
  control: Control,
  work: () => Promise<T>,
  undo?: () => Promise<void>,
): Promise<T> {
  const guess = await source.guess(control);
  if (!guess) return work();
  const guessed = source.fields.map(inEssence);
  try {
    const result = await work();
    if (!guess.isWrong) return result;
  } catch (error) {
    if (!(error instanceof DecantError && MAY_COME_OF_GUESS.includes(error.code))) throw error;
    await source.release();
    await source.initialize(control);
    if (isDeepStrictEqual(source.fields.map(inEssence), guessed)) throw error;
  }
  await undo?.();
  return work();
}
