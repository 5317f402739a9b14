import { RunError } from '@decant/core';

export interface CkanSite {
  /** Such as `https://data.example.org`. */
  url: string;
  token: string;
}

export interface ResourceOptions {
  /** The largest upload or fetched file. */
  maxFileBytes?: number;
  /** The most that a file may unpack to, and the largest download. */
  maxUnpackedBytes?: number;
  /** The most that all archived files and their extractions may take. */
  maxArchiveBytes?: number;
  /** Addresses (`10.0.0.5`) and ranges (`10.0.0.0/8`) to fetch from although they are not public. */
  allowAddresses?: readonly string[];
  /** A CKAN site to write results back to. */
  ckan?: CkanSite;
}

export type Limits = Required<Pick<ResourceOptions, 'maxFileBytes' | 'maxUnpackedBytes' | 'maxArchiveBytes'>>;

export function limitsOf({
  maxFileBytes = 256 * 2 ** 20,
  maxUnpackedBytes = 2 * 2 ** 30,
  maxArchiveBytes = 10 * 2 ** 30,
}: ResourceOptions): Limits {
  const limits = { maxFileBytes, maxUnpackedBytes, maxArchiveBytes };
  for (const [name, bytes] of Object.entries(limits)) {
    if (!Number.isSafeInteger(bytes) || bytes < 1)
      throw new RunError('INVALID_OPTION', `${name} must be a whole number above 0, but is ${bytes}.`);
  }
  return limits;
}
