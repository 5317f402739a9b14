import type { Driver } from './contracts/driver.ts';
import type { Format } from './contracts/format.ts';
import { quote, RunError } from './errors.ts';
import type { Location } from './location.ts';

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

export function formatNames(): string {
  return [...new Set(formats.map(({ name }) => name))].sort().join(', ');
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
  });
}
