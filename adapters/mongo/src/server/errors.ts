import { commitInDoubt, DecantError, messageOf, RunError } from '@decant/core';
import { MongoError, MongoNetworkError, MongoServerSelectionError } from 'mongodb';

/** The server's error codes that are acted on. */
export const CODE = {
  unauthorized: 13,
  authenticationFailed: 18,
  namespaceNotFound: 26,
  namespaceExists: 48,
  invalidOptions: 72,
  documentValidationFailure: 121,
  snapshotTooOld: 239,
  snapshotUnavailable: 246,
  transactionExceededLifetime: 290,
  transactionTooLargeForCache: 388,
  duplicateKey: 11000,
} as const;

const SOCKET_CODES = ['ECONNRESET', 'EPIPE', 'ETIMEDOUT'];

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof MongoError && codes.includes(Number(error.code));
}

export function isConnectionLoss(error: unknown): boolean {
  // While it waits for a large write to drain, the driver passes on the socket's own error.
  const isFromSocket = error instanceof Error && 'code' in error && SOCKET_CODES.includes(String(error.code));
  return isFromSocket || error instanceof MongoNetworkError || error instanceof MongoServerSelectionError;
}

/** Has no `cause`, because the driver's errors may quote the URL. */
export function connectionFailure(error: unknown, url: string, code: 'INVALID_OPTION' | 'CONNECTION_FAILED'): RunError {
  if (hasCode(error, CODE.authenticationFailed)) {
    return new RunError(code, 'The server refused the user name or password.', {
      hint: 'If the user belongs to another database, add ?authSource=admin or its name.',
    });
  }
  const password = /^[^/]*\/\/[^:/]*:([^@/]+)@/.exec(url)?.[1];
  const message = messageOf(error)
    .replace(/mongodb(\+srv)?:\/\/\S{8,}/g, 'the URL')
    .replace(/\s+/g, ' ')
    .replace(/\.?$/, '.');
  // A short password would match ordinary words, and hiding those would give it away.
  const safe = password && password.length > 3 ? message.replaceAll(password, '***') : message;
  return new RunError(code, `${code === 'INVALID_OPTION' ? 'The URL is not valid' : "Can't connect"}: ${safe}`);
}

export function lostConnection(error: unknown, hint?: string): RunError {
  return new RunError('CONNECTION_FAILED', `The connection was lost: ${messageOf(error)}.`, { hint, cause: error });
}

export function unknownOutcome(error: unknown): RunError {
  return commitInDoubt(lostConnection(error));
}

export function explained(error: unknown): unknown {
  if (error instanceof DecantError) return error;
  if (isConnectionLoss(error)) return lostConnection(error);
  if (!hasCode(error, CODE.unauthorized)) return error;
  // The server goes on to quote the whole command, data and all.
  return new RunError(
    'STORE_FAILED',
    `The server refused: ${messageOf(error).replace(/(command \{ \S+ \S+),.*/s, '$1 … }')}.`,
    {
      hint: 'Reading needs a user with the read role on the database, and writing readWrite.',
    },
  );
}

export async function explaining<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw explained(error);
  }
}
