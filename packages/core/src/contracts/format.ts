import type { RawBatch } from '../batch/raw-batch.ts';
import type { Stage, WriteRequest } from './driver.ts';
import type { ReadRequest, Table } from './table.ts';

/** Bytes that can be read any number of times, already decompressed. Chunks must not be changed. */
export interface ByteSource {
  /** From `start` up to, but not including, `end`. */
  chunks(start?: number, end?: number): AsyncIterable<Buffer>;
  /** Known only where any range can be read without reading what comes before it. */
  readonly size?: number;
  /** The encoding that its server named, for text with no byte order mark. */
  readonly charset?: string;
}

/** Where a format writes its bytes. */
export interface ByteSink {
  /** The bytes must not be changed afterwards, unless the sink calls `onDone`, which it need not. */
  write(bytes: Uint8Array, onDone?: () => void): Promise<void>;
}

/** Turns batches into the bytes of one file. */
export interface FormatWriter extends Pick<Stage, 'fields' | 'check' | 'write'> {
  /** Writes whatever comes after the last row. */
  finish(): Promise<void>;
  /** Frees what it holds, after `finish` or in its place. */
  close?(): Promise<void>;
}

/** An adapter for a kind of file. It turns bytes into batches and back; files, globs, streams and gzip come free. */
export interface Format {
  /** What `--format` and `--to` call it. */
  readonly name: string;
  /** In lower case, with the dot. The first is given to new files in a folder. */
  readonly extensions: readonly string[];
  /** What a server may call it. */
  readonly mediaTypes?: readonly string[];
  /** Whether a file is of this format, whatever its name. `start` is its first kilobyte as Latin-1, without NULs. */
  recognises?(start: string, input: ByteSource): boolean | Promise<boolean>;
  /** A file that starts with this text is not of this format, though its name says so. */
  disowns?(start: string): boolean;
  /** `recognises` knows every file of this format, so one that has only its extension is misnamed. */
  readonly hasSignature?: boolean;
  /** Set by `storeFormat`, for a file that holds several datasets. */
  readonly store?: FileStore;
  /** What it writes doesn't depend on a field's precision or scale, so a copy to it can take one pass. */
  readonly ignoresSizes?: boolean;
  /** Any text would pass for this format, so it gets what no other recognises. */
  readonly isLastResort?: boolean;
  /** Opens the bytes as a table. */
  read(input: ByteSource, request: ReadRequest): Promise<Table>;
  /** For a format with a record to a line: reads valid UTF-8 once, as it arrives, and guesses nothing. */
  readLines?(chunks: AsyncIterable<Buffer>): AsyncIterable<RawBatch>;
  /**
   * Left out if the format is only read. When appending, `existing` is the file's content, and the output must hold both
   * its rows and the new ones.
   */
  write?(output: ByteSink, request: WriteRequest, existing?: ByteSource): Promise<FormatWriter>;
}

/** The datasets in one file, such as the sheets of a workbook. It holds nothing open. */
export interface Catalog {
  readonly names: readonly string[];
  /** The name of the dataset that also goes by this one, such as its index or its name in another letter case. */
  resolve?(name: string): string | undefined;
  /** `dataset` is one of `names`. */
  read(request: ReadRequest & { readonly dataset: string }): Promise<Table>;
}

/** Writes a new version of such a file. Whatever it isn't told to change must come through whole, or it must refuse. */
export interface Editor {
  /** `dataset` is as in the catalog, if it exists there. Several stages may be open at once. Never an upsert. */
  stage(request: WriteRequest & { readonly dataset: string }): Promise<Pick<Stage, 'fields' | 'check' | 'write'>>;
  remove(dataset: string): Promise<void>;
  /** Completes the output. */
  finish(): Promise<void>;
  /** Frees what it holds, after `finish` or in its place. */
  close?(): Promise<void>;
}

/** How to read and edit a file of several datasets, for `storeFormat`. */
export interface FileStore {
  /** The file may hold more than its datasets, so it stays when the last of them is removed. */
  readonly outlivesDatasets?: boolean;
  open(input: ByteSource): Promise<Catalog>;
  /** Left out if the format is only read. */
  edit?(output: ByteSink, existing?: ByteSource): Promise<Editor>;
}
