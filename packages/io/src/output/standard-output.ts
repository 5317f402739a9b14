import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { printable } from '@decant/core';
import { rethrowPlainly } from '../system-error.ts';

const STDOUT = 1;

/** To a file, `process.stdout` drops without a word the part of a write for which the disk has no room. */
export function writeToStandardOutput(content: string | Uint8Array): void {
  try {
    if (fstatSync(STDOUT).isFile()) writeFileSync(STDOUT, content);
    else process.stdout.write(content);
  } catch (error) {
    rethrowPlainly(error);
  }
}

/** Pipes and files get the bytes exactly, but a terminal would obey the control characters among them. */
export function standardOutput(): Writable {
  const { isTTY } = process.stdout;
  if (!isTTY && !fstatSync(STDOUT).isFile()) return process.stdout;
  const decoder = new StringDecoder();
  return new Writable({
    write(bytes: Buffer, _, done) {
      try {
        writeToStandardOutput(isTTY ? printable(decoder.write(bytes).replaceAll('\r\n', '\n'), '\n\t') : bytes);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}
