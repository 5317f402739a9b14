// Opens the bytes of a resource as a table with no types, through whichever format they are in.
import {
  type ByteSource,
  formatForExtension,
  given,
  type ReadRequest,
  RunError,
  stringifyJson,
  type Table,
} from '@decant/core';
import { byteRange, firstBytes, type Input, readInput } from '@decant/io';
import { type Dialect, pathsOf, type Resource } from './descriptor.ts';
import { formatOf, type Package } from './package.ts';

const LINE_FEED = Buffer.from('\n');
const LONGEST_HEADER = 1 << 20;

/** Chunks that come only from the start, cut to a range. */
function sourceOf(all: () => AsyncIterable<Buffer> | Iterable<Buffer>): ByteSource {
  return { chunks: (start, end) => byteRange(all(), start, end) };
}

async function firstLineOf(part: ByteSource): Promise<Buffer> {
  const start = await firstBytes(part, LONGEST_HEADER);
  return start.subarray(0, start.indexOf(LINE_FEED) + 1);
}

/** The parts of a file, one after another. Publishers often repeat the header in each, or omit a last line feed. */
async function joined(parts: readonly ByteSource[], hasHeader: boolean): Promise<ByteSource> {
  const lines = await Promise.all(parts.map(firstLineOf));
  return sourceOf(async function* () {
    let endsLine = true;
    for (const [index, part] of parts.entries()) {
      const repeatsHeader = hasHeader && index > 0 && lines[index].equals(lines[0]);
      if (!endsLine) yield LINE_FEED;
      for await (const chunk of part.chunks(repeatsHeader ? lines[index].length : 0)) {
        endsLine = chunk.at(-1) === LINE_FEED[0];
        yield chunk;
      }
    }
  });
}

export function isDelimited(resource: Resource): boolean {
  return resource.data === undefined
    ? /^(csv|tsv|tab|txt|)$/.test(formatOf(resource))
    : typeof resource.data === 'string' && formatOf(resource) !== 'json';
}

async function inputOf(pack: Package, resource: Resource, dialect: Dialect): Promise<Input> {
  const { data } = resource;
  if (data !== undefined) {
    const bytes = Buffer.from(typeof data === 'string' ? data : stringifyJson(data));
    return { name: isDelimited(resource) ? 'data.csv' : 'data.json', ...sourceOf(() => [bytes]) };
  }
  const paths = pathsOf(resource);
  if (paths.length === 0) throw new RunError('NOT_FOUND', 'The resource has neither a path nor data.');
  const parts = await Promise.all(paths.map((path) => pack.file(path)));
  const hasHeader = isDelimited(resource) && dialect.header !== false;
  const source = parts.length === 1 ? parts[0] : await joined(parts, hasHeader);
  const extension = `.${formatOf(resource)}`;
  const name = formatForExtension(extension) ? `data${extension}` : paths[0];
  return { name, size: source.size, chunks: (start, end) => source.chunks(start, end) };
}

function headerOf({ header, headerRows = [1] }: Dialect): ReadRequest['header'] {
  return header === false ? false : [Math.min(...headerRows), Math.max(...headerRows)];
}

/** The caller's own options win over the descriptor's. With a schema, the table is where the dialect says, and whole. */
export async function openContent(
  pack: Package,
  resource: Resource,
  dialect: Dialect,
  request: ReadRequest,
): Promise<Table> {
  if (dialect.commentRows?.length || (dialect.sheetNumber ?? 1) > 1) {
    throw new RunError('UNSUPPORTED', "The resource's dialect has commentRows or a sheetNumber, which are not read.");
  }
  const saysHeader = dialect.header !== undefined || dialect.headerRows !== undefined;
  const isDescribed = resource.schema !== undefined;
  const declared = given({
    encoding: resource.data === undefined ? resource.encoding?.replace(/^utf-?8-sig$/i, 'utf-8') : undefined,
    delimiter: dialect.delimiter,
    quote: dialect.quoteChar,
    escape: dialect.escapeChar ?? (dialect.doubleQuote ? dialect.quoteChar : undefined),
    comment: dialect.commentChar,
    // Comments may stand above the header, which is then the first line that is read.
    header: (isDescribed && dialect.commentChar === undefined) || saysHeader ? headerOf(dialect) : undefined,
    range: isDescribed ? '1:' : undefined,
    keepBlankRows: resource.decant && true,
    nulls: dialect.nullSequence === undefined ? undefined : [dialect.nullSequence],
  });
  const dataset = dialect.sheetName ?? dialect.property;
  const options = { ...declared, ...given(request), format: undefined, select: undefined, dataset };
  return readInput(await inputOf(pack, resource, dialect), options);
}
