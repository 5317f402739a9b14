import { type ByteSource, DataError, DecantError, messageOf } from '@decant/core';
import { seekable } from '@decant/io';
import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

/** The key of the footer's entry in which Decant keeps the fields. */
export const NOTE = 'decant';
/** A row group is read whole, and its values take several times the room of its bytes. */
const MOST_GROUP_BYTES = 2 ** 30;

function damaged(cause: unknown): unknown {
  if (cause instanceof DecantError) return cause;
  return new DataError('BAD_SYNTAX', `The Parquet file is damaged or cut short (${messageOf(cause)}).`, { cause });
}

/** A Parquet file, whose values come as they are stored. */
export class ParquetFile {
  readonly metadata: FileMetaData;
  readonly columns: readonly SchemaTree[];
  readonly #bytes: AsyncBuffer;

  private constructor(bytes: AsyncBuffer, metadata: FileMetaData) {
    this.metadata = metadata;
    this.columns = parquetSchema(metadata).children;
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
    const bytes = { byteLength: source.size, slice };
    try {
      return new ParquetFile(bytes, await parquetMetadataAsync(bytes, { geoparquet: false }));
    } catch (error) {
      throw damaged(error);
    }
  }

  get note(): string | undefined {
    return this.metadata.key_value_metadata?.find(({ key }) => key === NOTE)?.value;
  }

  /** The named columns of one row group, each as the pages that it is stored in. */
  async readGroup(index: number, names: readonly string[]): Promise<Map<string, ArrayLike<unknown>[]>> {
    const group = this.metadata.row_groups[index];
    const chunks = group.columns.flatMap(({ meta_data }) =>
      meta_data && names.includes(meta_data.path_in_schema[0]) ? [meta_data] : [],
    );
    if (chunks.reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 0) > MOST_GROUP_BYTES) {
      throw new DataError('LIMIT_EXCEEDED', 'A row group is larger than the limit of 1 GiB.', {
        hint: 'Read fewer fields with --select.',
      });
    }
    const pages = new Map(names.map((name): [string, ArrayLike<unknown>[]] => [name, []]));
    // With no annotations to go by, hyparquet converts nothing but INT96.
    const schema = this.metadata.schema.map(({ converted_type, logical_type, ...element }) => element);
    try {
      await parquetRead({
        file: this.#bytes,
        metadata: { ...this.metadata, schema, row_groups: [group], num_rows: group.num_rows },
        columns: [...names],
        compressors,
        utf8: false,
        parsers: { timestampFromNanoseconds: (nanoseconds) => nanoseconds },
        onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData),
      });
      for (const [name, own] of pages) {
        const count = own.reduce((sum, { length }) => sum + length, 0);
        if (count !== Number(group.num_rows)) throw new Error(`${name} has ${count} values for ${group.num_rows} rows`);
      }
    } catch (error) {
      throw damaged(error);
    }
    return pages;
  }
}
