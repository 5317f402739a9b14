import type { Arbitrary } from 'fast-check';
import { DecantError, fromBytes, type ReadOptions, type SourceStream } from '../src/index.ts';

/** What each file in `targets/` exports as its default. */
export interface Target<Input> {
  /** Plain data, so that a failing input can be saved and replayed. */
  inputs: Arbitrary<Input>;
  /** Whatever this throws is a finding. A word that it returns, such as `'refused'`, is counted in the report. */
  check(input: Input): string | undefined | Promise<string | undefined>;
  /** Stops a server that the target has started. */
  close?(): Promise<void>;
}

export const fuzzTarget = <Input>(inputs: Arbitrary<Input>, check: Target<Input>['check']): Target<Input> => ({
  inputs,
  check,
});

/** The core wraps a stray exception in STORE_FAILED. A driver's or the system's error has a code, and a slip of ours doesn't. */
const wrapsSlip = ({ code, cause }: DecantError): boolean =>
  code === 'STORE_FAILED' && cause instanceof Error && (!('code' in cause) || /^ERR_/.test(String(cause.code)));

/** The result of some work, or the `DecantError` that refused it. Any other exception is a finding. */
export async function orRefusal<T>(work: () => T | Promise<T>): Promise<T | DecantError> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof DecantError)) throw error;
    if (wrapsSlip(error)) throw error.cause;
    return error;
  }
}

export async function readTable(input: SourceStream) {
  const rows = [];
  for await (const row of input.rows()) rows.push(row);
  return { rows, fields: input.fields, notices: input.notices };
}

/** The table in a file's bytes, or the refusal. The name's extension chooses the format. */
export const readBytes = (name: string, bytes: Uint8Array | string, options: ReadOptions = {}) =>
  orRefusal(() => readTable(fromBytes(bytes, { name, ...options })));

export const outcomeOf = (result: unknown): string => (result instanceof DecantError ? result.code : 'read');
