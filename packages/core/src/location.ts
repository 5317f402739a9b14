import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RunError } from './errors.ts';

/** Where a store is, and which of its datasets is meant. */
export interface Location {
  /** A path, a glob, `-`, or a URL, which may hold a password. */
  readonly address: string;
  /** In lower case, for a URL. */
  readonly scheme?: string;
  readonly dataset?: string;
  /** The address, safe to show. */
  readonly label: string;
}

const SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;
const HOSTS = /^(?:(?:\[[^\]]*\]|[^:,[\]]*)(?::\d*)?(?:,|$))+$/;
const SECRET_PARAMETER = /([?&;][^=&;#]*(?:pass|pwd|secret|token|key|sig|credential|auth|code|jwt)[^=&;#]*=)[^&#]*/gi;

/** Hides the password and any tokens in a URL. */
export function redact(url: string): string {
  // Greedy, because people leave @ and / unescaped in passwords.
  return url
    .replace(SECRET_PARAMETER, '$1***')
    .replace(/^([^/]*\/\/[^:/]*:).*@/s, '$1***@')
    .replace(/^(https?:\/\/)[^/?#]*@/i, '$1***@');
}

function splitAt(text: string, hash: number): { address: string; dataset?: string } {
  return hash < 0 ? { address: text } : { address: text.slice(0, hash), dataset: text.slice(hash + 1) || undefined };
}

/** A path that exists as written wins; then the longest that exists before a `#`; then the first that names a file. */
function datasetMarkIn(path: string): number {
  if (existsSync(path)) return -1;
  const hashes = [...path.matchAll(/#/g)].map(({ index }) => index);
  const endsStore = (hash: number): boolean =>
    /^\.\w+$/.test(extname(path.slice(0, hash))) || /^-$|\/$/.test(path.slice(0, hash));
  return hashes.findLast((hash) => existsSync(path.slice(0, hash))) ?? hashes.find(endsStore) ?? -1;
}

/**
 * Where to look for the `#` from. People leave signs in passwords unescaped, which is fine while there is one reading.
 * With two, a guess could show part of the password, or send the rest to the wrong host.
 */
function endOfCredentials(url: string, scheme: string): number {
  const [, authority = '', rest = ''] = /^[^/]*\/\/([^/?#]*)(.*)$/s.exec(url) ?? [];
  if (!authority.includes(':') || !rest.includes('@')) return 0;
  const endsInHosts = HOSTS.test(authority.slice(authority.lastIndexOf('@') + 1));
  if (endsInHosts) {
    const isWebPath = scheme.startsWith('http') && !authority.includes('@');
    // In an option or a dataset's name, an @ is not followed by a port or a path.
    const mayEndPassword = /^(?!\/)|^[^?#]*@|@[^@/?#]*[/:]/.test(rest);
    if (isWebPath || !mayEndPassword) return 0;
  } else if (/^[^@]*@[^@]*$|@[^@/?#]*\/[^@]*$/.test(rest)) return url.lastIndexOf('@');
  throw new RunError(
    'INVALID_OPTION',
    `A ${scheme}:// location is ambiguous: it isn't clear where its password ends.`,
    {
      hint: 'In the password, write @ as %40, / as %2F, ? as %3F and # as %23.',
    },
  );
}

function fromEnvironment(text: string): Location {
  const { address: label, dataset } = splitAt(text, text.indexOf('#'));
  const value = process.env[label.slice('env:'.length)];
  if (!value) throw new RunError('INVALID_OPTION', 'That environment variable is not set.', { dataset: label });
  if (value.startsWith('env:')) {
    throw new RunError('INVALID_OPTION', 'That environment variable does not hold a location.', { dataset: label });
  }
  const location = parseLocation(value);
  return { ...location, dataset: dataset ?? location.dataset, label };
}

export function parseLocation(text: string): Location {
  if (text === '') throw new RunError('INVALID_OPTION', 'A location is empty.');
  if (text.startsWith('env:') && !existsSync(text)) return fromEnvironment(text);
  const scheme = SCHEME.exec(text)?.[1].toLowerCase();
  if (!scheme) {
    const parts = splitAt(text, datasetMarkIn(text));
    return { ...parts, label: parts.address };
  }
  const parts = splitAt(text, text.indexOf('#', endOfCredentials(text, scheme)));
  if (scheme !== 'file') return { ...parts, scheme, label: redact(parts.address) };
  const address = fileURLToPath(parts.address);
  return { ...parts, address, label: address };
}
