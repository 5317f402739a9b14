import { randomBytes } from 'node:crypto';
import { commitInDoubt, messageOf, RunError } from '@decant/core';
import { codeOf } from '@decant/io';

export const CONNECT_TIMEOUT_MS = 8000;
/** When a silent connection is first probed. Left to the system, a link that has died would be waited on for two hours. */
export const PROBE_AFTER_MS = 30_000;
/** How long to wait for another client's lock. A waiting ALTER holds up every reader behind it. */
export const LOCK_TIMEOUT_SECONDS = 30;

/** The way to a server. A load or a reading opens a connection of its own. */
export interface ServerAccess<Settings> {
  settings(): Settings | Promise<Settings>;
  /** Runs on each new connection of the vendor's library. */
  setUp?(connection: unknown): Promise<void>;
}

const AT_ONLY_IN_QUERY = /^[^/]*\/\/(?:[^/?#]*@)?[^/?#@:]*(?::\d+)?(?:\/[^?@]*)?\?/;

const NETWORK_REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'Nothing is listening at that address.',
  ENOTFOUND: 'The host name is unknown.',
  EAI_AGAIN: 'The host name could not be looked up.',
  ETIMEDOUT: 'It did not answer in time.',
  ERR_INVALID_URL: 'The URL is not valid.',
  PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED:
    "Logging in needs TLS or the server's key. Add ?ssl={} to the URL, or on a network that you trust ?allowPublicKeyRetrieval=true.",
};

/** People leave signs in passwords unescaped. A URL parser would take part of one for the host, and show it. */
export function withEscapedPassword(url: string): string {
  if (AT_ONLY_IN_QUERY.test(url)) return url;
  return url.replace(
    /^([^/]*\/\/[^:/]*:)(.*)@/s,
    (_, start: string, password: string) =>
      `${start}${password.replace(/[/?#@ \\]|%(?![\da-f]{2})/gi, encodeURIComponent)}@`,
  );
}

/** It has no `cause`, because the libraries' errors can hold the URL. */
export function cannotConnect(product: string, error: unknown): RunError {
  const code = messageOf(error) === 'timeout expired' ? 'ETIMEDOUT' : codeOf(error);
  const reason = NETWORK_REASONS[code ?? ''] ?? asSentence(messageOf(error));
  return new RunError('CONNECTION_FAILED', `Can't connect to ${product}: ${reason}`);
}

export function connectionLost(product: string, error: unknown): RunError {
  return new RunError('CONNECTION_FAILED', `The connection to ${product} was lost: ${asSentence(messageOf(error))}`, {
    cause: error,
  });
}

/** If the answer to COMMIT is lost, only the database knows what happened. */
export function rethrowFromCommit(error: unknown): never {
  throw error instanceof RunError && error.code === 'CONNECTION_FAILED' ? commitInDoubt(error) : error;
}

export function asSentence(message: string): string {
  return `${message.replace(/\s+/g, ' ').replace(/\.$/, '')}.`;
}

export const STAGING_NAME = /decant_staged_[\da-f]{16}/;

export function stagingName(): string {
  return `decant_staged_${randomBytes(8).toString('hex')}`;
}
