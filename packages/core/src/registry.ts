import type { Driver } from './contracts/driver.ts';
import type { Format, FormatWriter } from './contracts/format.ts';
import { RunError } from './errors.ts';
import type { Location } from './location.ts';
import { quote } from './wording.ts';

/** What one of the built-in adapters brings. */
export interface Adapter {
  readonly formats?: readonly Format[];
  readonly drivers?: readonly Driver[];
}

const formats: Format[] = [];
const drivers: Driver[] = [];

/** Adds a file format. It wins over earlier ones with the same name or extension. */
export function registerFormat(format: Format): void {
  formats.unshift(format);
}

/** Adds a kind of store. It wins over earlier ones that accept the same location. */
export function registerDriver(driver: Driver): void {
  drivers.unshift(driver);
}

/** The last registered comes first. */
export function knownFormats(): readonly Format[] {
  return formats;
}

function canWrite({ write, store }: Format): boolean {
  return (store ? store.edit : write) !== undefined;
}

export function formatNames(use: 'read' | 'write' = 'read'): string {
  const usable = use === 'read' ? formats : formats.filter(canWrite);
  return [...new Set(usable.map(({ name }) => name))].sort().join(', ');
}

export function notWritable(format: string): RunError {
  return new RunError('UNSUPPORTED', `The ${format} format can be read, but not written.`, {
    hint: `Those that can be written are ${formatNames('write')}.`,
  });
}

export async function startWriting(
  format: Format,
  ...what: Parameters<NonNullable<Format['write']>>
): Promise<FormatWriter> {
  if (format.write) return format.write(...what);
  throw notWritable(format.name);
}

export function formatForExtension(extension: string): Format | undefined {
  return formats.find(({ extensions }) => extensions.includes(extension.toLowerCase()));
}

export function formatNamed(name: string): Format {
  const format = formats.find((known) => known.name === name.toLowerCase()) ?? formatForExtension(`.${name}`);
  if (format) return format;
  throw new RunError('UNKNOWN_FORMAT', `There is no format ${quote(name)} for this location.`, {
    hint: `Files and streams can be ${formatNames()}.`,
  });
}

export async function driverFor(location: Location, format?: string): Promise<Driver> {
  for (const driver of drivers) if (await driver.accepts(location, format)) return driver;
  throw new RunError('UNSUPPORTED', `No adapter handles ${location.scheme ?? 'file'}:// locations.`, {
    dataset: location.label,
    hint: 'Name a file by its path alone, as in shop.db#orders, and a server as in postgres://host/shop#orders.',
  });
}
