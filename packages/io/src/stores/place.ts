import type { ByteSource, Format } from '@decant/core';
import { formatToRead } from '../choose-format.ts';
import { gunzipped, isGzip } from '../input/gunzip.ts';
import type { Input } from '../input/input.ts';
import type { Output } from '../output/output.ts';

/** Where the bytes of one file live: on disk, on a web server or in a bucket. */
export interface Place {
  /** The same however its location was spelt. Never shown. */
  readonly identity: string;
  /** The file's name, whose extension suggests its format. */
  readonly name: string;
  /** The file as it is now; nothing if there is none. */
  input(): Promise<Input | undefined>;
  /**
   * The commit must fail in `create` mode if the file has appeared meanwhile, and, given `basis`, if the file is no
   * longer that input, on which the new content is built.
   */
  output(mode: 'create' | 'replace', basis?: Input): Promise<Output>;
  remove(): Promise<void>;
}

/** A file, unpacked and recognised. */
export interface Content {
  readonly input: Input;
  readonly source: ByteSource;
  readonly isCompressed: boolean;
  readonly format: Format;
}

export async function contentOf(input: Input, named: string | undefined): Promise<Content> {
  const isCompressed = await isGzip(input);
  const source = isCompressed ? gunzipped(input) : input;
  return { input, source, isCompressed, format: await formatToRead(input, source, named) };
}
