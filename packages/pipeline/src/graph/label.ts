import { type Endpoint, parseLocation } from '@decant/core';

/** What to call a source or a target without connecting to it. It holds no password. */
export function labelOfStream(
  { endpoint, settings }: { endpoint: Endpoint; settings: { dataset?: string } },
  otherwise: string,
): string {
  const { location } = endpoint;
  if (location === undefined) return settings.dataset ?? otherwise;
  // Its variable may be set only when the pipeline runs.
  if (location.startsWith('env:')) return location;
  const { label, dataset = settings.dataset } = parseLocation(location);
  return dataset === undefined ? label : `${label}#${dataset}`;
}
