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
import { firstBytes, type Input } from './input/input.ts';

const SAMPLE_BYTES = 1024;
/** Files that people mistake for tables of text, by how they start. */
const OTHER_KINDS: readonly [start: RegExp, kind: string][] = [
  [/^PK\p{Cc}{2}/u, 'a zip archive'],
  [/^\xd0\xcf\p{Cc}\xe0/u, 'an Excel workbook'],
  [/^PAR1\p{Cc}/u, 'a Parquet file'],
  [/^%PDF-/, 'a PDF document'],
  [/^(\x89PNG\r\n|\xff\xd8\xff)/, 'an image'],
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

function unknownFormat(reason: string, option: '--format' | '--to'): RunError {
  const names = formatNames(option === '--to' ? 'write' : 'read');
  return new RunError('UNKNOWN_FORMAT', reason, { hint: `The formats are ${names}; ${option} names one.` });
}

/** The format that was named; or else the one that knows the content, then the extension's, then the media type's. */
export async function formatToRead(
  { name, mediaType = '' }: Pick<Input, 'name' | 'mediaType'>,
  source: ByteSource,
  named: string | undefined,
): Promise<Format> {
  if (named !== undefined) return formatNamed(named);
  const start = (await firstBytes(source, SAMPLE_BYTES))
    .toString('latin1')
    .replace(/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/, '');
  const otherKind = OTHER_KINDS.find(([pattern]) => pattern.test(start))?.[1];
  const suggested = formatOfName(name) ?? knownFormats().find(({ mediaTypes }) => mediaTypes?.includes(mediaType));
  const claimed = suggested?.disowns?.(start) ? undefined : suggested;
  // Text formats overlap, so a name settles between them.
  if (claimed && !claimed.isLastResort && !claimed.hasSignature && !otherKind) return claimed;
  for (const format of claimed ? [claimed, ...knownFormats()] : knownFormats()) {
    if (await format.recognises?.(start.replaceAll('\0', ''), source)) return format;
  }
  // A damaged file is best explained by the format that it was meant to have.
  const isText = !otherKind && start !== '' && !/[^\t\n\r\0\x20-\xff]/.test(start);
  if (claimed && (claimed.hasSignature ? !isText : !otherKind)) return claimed;
  const format = otherKind ? undefined : knownFormats().find(({ isLastResort }) => isLastResort);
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

export function streamFormat(named: string | undefined): Format {
  return formatNamed(named ?? 'csv');
}
