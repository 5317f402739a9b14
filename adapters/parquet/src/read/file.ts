import {
  type ByteSource,
  DataError,
  DecantError,
  LIMITS,
  messageOf,
  nestedTooDeep,
  type Place,
  RunError,
  tooManyFields,
} from '@decant/core';
import { seekable } from '@decant/io';
import type { ColumnMetaData, FileMetaData, SchemaTree } from 'hyparquet';
import { parquetMetadataAsync, parquetSchema } from 'hyparquet/src/metadata.js';
import { widthOf } from '../plain.ts';
import { type ByteRanges, Chunk, spanOf } from './chunk.ts';
import { Codecs } from './codecs.ts';
import type { LeafColumn } from './page.ts';

/** The key of the footer's entry in which Decant keeps the fields. */
export const NOTE = 'decant';
/** Up to this size, one read of a row group costs less than one for each of its chunks. */
const MOST_BYTES_AT_ONCE = 16 << 20;

/** Anything that goes wrong in decoding is the file's fault. */
export function damaged(cause: unknown, place: Place = {}): unknown {
  if (cause instanceof DataError) return new DataError(cause.code, cause.reason, { ...place, hint: cause.hint });
  if (cause instanceof DecantError) return cause;
  const reason = `The Parquet file is damaged or cut short (${messageOf(cause)}).`;
  return new DataError('BAD_SYNTAX', reason, { ...place, cause });
}

function leavesOf(node: SchemaTree, definitions = 0, repetitions = 0): LeafColumn[] {
  const { element, children, path } = node;
  if (path.length > LIMITS.depth) throw nestedTooDeep();
  if (typeof element.name !== 'string') throw new Error('a column has no name');
  const maxDefinition = definitions + Number(element.repetition_type !== 'REQUIRED');
  const maxRepetition = repetitions + Number(element.repetition_type === 'REPEATED');
  if (children.length > 0) return children.flatMap((child) => leavesOf(child, maxDefinition, maxRepetition));
  const isSized =
    element.type !== 'FIXED_LEN_BYTE_ARRAY' || (Number.isInteger(element.type_length) && widthOf(element) > 0);
  if (!element.type || !isSized) throw new Error('a column has no type');
  return [{ element, maxDefinition, maxRepetition }];
}

/** A Parquet file's footer, and the way to its pages. */
export class ParquetFile {
  readonly metadata: FileMetaData;
  readonly columns: readonly SchemaTree[];
  /** The rows in each row group. */
  readonly groupSizes: readonly number[];
  readonly #bytes: ByteRanges;
  readonly #codecs = new Codecs();
  /** The leaves of each column, and where each is among a row group's chunks. */
  readonly #leaves: readonly (readonly { leaf: LeafColumn; index: number }[])[];

  private constructor(bytes: ByteRanges, metadata: FileMetaData) {
    this.metadata = metadata;
    this.columns = parquetSchema(metadata).children;
    if (this.columns.length > LIMITS.fields) throw tooManyFields();
    let count = 0;
    this.#leaves = this.columns.map((node) => leavesOf(node).map((leaf) => ({ leaf, index: count++ })));
    this.groupSizes = metadata.row_groups.map(({ num_rows, columns }) => {
      if (!(num_rows >= 0) || columns.length !== count) throw new Error("a row group doesn't match the schema");
      if (columns.some(({ file_path }) => file_path)) {
        throw new RunError('UNSUPPORTED', 'This Parquet file only lists others.', { hint: 'Read those with a glob.' });
      }
      return count === 0 ? 0 : Number(num_rows);
    });
    this.#bytes = bytes;
  }

  static async open(input: ByteSource): Promise<ParquetFile> {
    const source = await seekable(input);
    if (source.size >= 4 && (await source.read(source.size - 4, source.size)).toString() === 'PARE') {
      throw new DataError('BAD_SYNTAX', 'The Parquet file is encrypted.', {
        hint: 'Write it again without encryption.',
      });
    }
    const slice = async (start: number, end = source.size): Promise<ArrayBuffer> =>
      new Uint8Array(await source.read(start, end)).buffer;
    try {
      const metadata = await parquetMetadataAsync({ byteLength: source.size, slice }, { geoparquet: false });
      return new ParquetFile(source, metadata);
    } catch (error) {
      throw damaged(error);
    }
  }

  get note(): string | undefined {
    return this.metadata.key_value_metadata?.find(({ key }) => key === NOTE)?.value;
  }

  /** For each of the columns at these indexes, the chunks of its leaves in one row group. */
  async chunksOf(group: number, columns: readonly number[]): Promise<Chunk[][]> {
    const chunks = columns.map((column) =>
      this.#leaves[column].map(({ leaf, index }) => {
        const metadata = this.metadata.row_groups[group].columns[index].meta_data;
        const isWhole = leaf.maxRepetition > 0 || Number(metadata?.num_values) === this.groupSizes[group];
        if (!metadata || metadata.type !== leaf.element.type || !isWhole) {
          throw new Error("a row group doesn't match the schema");
        }
        return { leaf, metadata };
      }),
    );
    const bytes = await this.#readAhead(chunks.flat().map(({ metadata }) => metadata));
    return chunks.map((own) => own.map(({ leaf, metadata }) => new Chunk(bytes, metadata, leaf, this.#codecs)));
  }

  async #readAhead(chunks: readonly ColumnMetaData[]): Promise<ByteRanges> {
    const file = this.#bytes;
    let [first, last, wanted] = [file.size, 0, 0];
    for (const [start, end] of chunks.map(spanOf)) {
      [first, last, wanted] = [Math.min(first, start), Math.max(last, end), wanted + end - start];
    }
    if (!(first >= 0 && first < last && last - first <= Math.min(wanted * 2, MOST_BYTES_AT_ONCE))) return file;
    const held = await file.read(first, last);
    const read: ByteRanges['read'] = async (start, end) =>
      start >= first && end <= last ? held.subarray(start - first, end - first) : file.read(start, end);
    return { size: file.size, read };
  }
}
