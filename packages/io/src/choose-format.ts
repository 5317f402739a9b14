import { basename, extname } from 'node:path';
import {
  type ByteSource,
  type Format,
  formatForExtension,
  formatNamed,
  formatNames,
  knownFormats,
  RunError,
} from '@decant/core';
import { firstBytes } from './input/input.ts';

const SAMPLE_BYTES = 1024;
/** Files that people mistake for tables of text, by how they start. */
const OTHER_KINDS: readonly [start: RegExp, kind: string][] = [
  [/^PK\p{Cc}{2}/u, 'a zip archive or an Excel workbook'],
  [/^\xd0\xcf\p{Cc}\xe0/u, 'an Excel workbook'],
  [/^PAR1\p{Cc}/u, 'a Parquet file'],
  [/^%PDF-/, 'a PDF document'],
  [/^SQLite format 3/, 'a SQLite database'],
  [/^\s*<(!doctype|html|\?xml|table)\b/i, 'HTML or XML'],
];

export function isGzipName(name: string): boolean {
  return extname(name).toLowerCase() === '.gz';
}

function withoutGzip(name: string): string {
  return isGzipName(name) ? name.slice(0, -'.gz'.length) : name;
}

export function extensionOf(name: string): string {
  return extname(withoutGzip(name));
}

/** `data/orders.csv.gz` gives `orders`. */
export function stemOf(name: string): string {
  return basename(withoutGzip(name), extensionOf(name));
}

export function formatOfName(name: string): Format | undefined {
  return formatForExtension(extensionOf(name));
}

function unknownFormat(reason: string, option: string): RunError {
  return new RunError('UNKNOWN_FORMAT', reason, { hint: `The formats are ${formatNames()}; ${option} names one.` });
}

/** The format that was named, or else the extension's, or else the one that recognises the content. */
export async function formatToRead(name: string, source: ByteSource, named: string | undefined): Promise<Format> {
  if (named !== undefined) return formatNamed(named);
  const start = (await firstBytes(source, SAMPLE_BYTES))
    .toString('latin1')
    .replace(/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/, '');
  const otherKind = OTHER_KINDS.find(([pattern]) => pattern.test(start))?.[1];
  const byName = formatOfName(name);
  if (byName && !byName.isLastResort) return byName;
  const recognised = knownFormats().find((format) => format.recognises?.(start.replaceAll('\0', '')));
  const format = otherKind
    ? recognised
    : (byName ?? recognised ?? knownFormats().find(({ isLastResort }) => isLastResort));
  if (format) return format;
  throw unknownFormat(
    otherKind ? `It looks like ${otherKind}, which can't be read here.` : 'Its format is not known.',
    '--format',
  );
}

export function formatToWrite(name: string, named: string | undefined): Format {
  const format = named === undefined ? formatOfName(name) : formatNamed(named);
  if (format) return format;
  throw unknownFormat("Its extension doesn't say which format to write.", '--to');
}
