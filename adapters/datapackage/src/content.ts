// Opens the bytes of a resource as a table with no types, through whichever format they are in.
import { formatForExtension, given, type ReadRequest, RunError, stringifyJson, type Table } from '@decant/core';
import { type Input, readInput } from '@decant/io';
import { type Dialect, pathsOf, type Resource } from './descriptor.ts';
import { formatOf, type Package } from './package.ts';
import { joined, sourceOf } from './parts.ts';

export function isDelimited(resource: Resource): boolean {
  return resource.data === undefined
    ? /^(csv|tsv|tab|txt|)$/.test(formatOf(resource))
    : typeof resource.data === 'string' && formatOf(resource) !== 'json';
}

async function inputOf(pack: Package, resource: Resource, dialect: Dialect, encoding?: string): Promise<Input> {
  const { data } = resource;
  if (data !== undefined) {
    const bytes = Buffer.from(typeof data === 'string' ? data : stringifyJson(data));
    return { name: isDelimited(resource) ? 'data.csv' : 'data.json', ...sourceOf(() => [bytes]) };
  }
  const paths = pathsOf(resource);
  if (paths.length === 0) throw new RunError('NOT_FOUND', 'The resource has neither a path nor data.');
  const parts = await Promise.all(paths.map((path) => pack.file(path)));
  if (parts.length > 1 && !isDelimited(resource) && !/^(ndjson|jsonl)$/.test(formatOf(resource))) {
    throw new RunError('UNSUPPORTED', 'Only CSV and JSON lines are read in several parts.', {
      hint: 'Read its files with a glob.',
    });
  }
  const headerLines = isDelimited(resource) ? (headerOf(dialect) || [0, 0])[1] : 0;
  const source = parts.length === 1 ? parts[0] : await joined(parts, encoding, headerLines);
  const extension = `.${formatOf(resource)}`;
  const name = formatForExtension(extension) ? `data${extension}` : paths[0];
  return { name, size: source.size, chunks: (start, end) => source.chunks(start, end) };
}

function headerOf({ header, headerRows = [1] }: Dialect): false | [first: number, last: number] {
  return header === false || headerRows.length === 0
    ? false
    : [headerRows.reduce((a, b) => Math.min(a, b)), headerRows.reduce((a, b) => Math.max(a, b))];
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
    escape: dialect.escapeChar ?? (dialect.doubleQuote ? (dialect.quoteChar ?? '"') : undefined),
    skipInitialSpace: dialect.skipInitialSpace,
    comment: dialect.commentChar,
    // Comments may stand above the header, which is then the first line that is read.
    header: (isDescribed && dialect.commentChar === undefined) || saysHeader ? headerOf(dialect) : undefined,
    range: isDescribed ? '1:' : undefined,
    keepBlankRows: resource.decant && true,
    nulls: dialect.nullSequence === undefined ? undefined : [dialect.nullSequence],
  });
  const dataset = dialect.sheetName ?? dialect.property;
  const options = { ...declared, ...given(request), format: undefined, select: undefined, dataset };
  const input = await inputOf(pack, resource, dialect, options.encoding);
  // Parts have been decoded one by one.
  return readInput(input, pathsOf(resource).length > 1 ? { ...options, encoding: undefined } : options);
}
