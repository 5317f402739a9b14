import type { Stage, WriteRequest } from './driver.ts';
import type { ReadRequest, Table } from './table.ts';

/** Bytes that can be read any number of times, already decompressed. Chunks must not be changed. */
export interface ByteSource {
  /** From `start` up to, but not including, `end`. */
  chunks(start?: number, end?: number): AsyncIterable<Buffer>;
}

export interface ByteSink {
  /** The bytes must not be changed afterwards. */
  write(bytes: Uint8Array): Promise<void>;
}

export interface FormatWriter extends Pick<Stage, 'fields' | 'check' | 'write'> {
  finish(): Promise<void>;
}

/** An adapter for a kind of file. It turns bytes into batches and back; files, globs, streams and gzip come free. */
export interface Format {
  readonly name: string;
  /** In lower case, with the dot. The first is given to new files in a folder. */
  readonly extensions: readonly string[];
  /** Whether a file with an unknown extension, which starts with this text, is of this format. */
  recognises?(start: string): boolean;
  /** Any text would pass for this format, so it gets what no other recognises. */
  readonly isLastResort?: boolean;
  read(input: ByteSource, request: ReadRequest): Promise<Table>;
  /** When appending, `existing` is the file's content, and the output must hold both its rows and the new ones. */
  write(output: ByteSink, request: WriteRequest, existing?: ByteSource): Promise<FormatWriter>;
}
