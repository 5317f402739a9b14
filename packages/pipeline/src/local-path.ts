import { parseLocation } from '@decant/core';

/** The path or glob that a location names on this machine. Nothing for a URL, a standard stream, or no location. */
export function localPathOf(location: string | undefined): string | undefined {
  if (location === undefined) return undefined;
  const { scheme, address } = parseLocation(location);
  return scheme === undefined && address !== '-' ? address : undefined;
}
