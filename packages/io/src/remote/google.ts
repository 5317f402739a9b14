// What the adapters for Google's services share. Their clients fail in one way, and find credentials in one way.
import { DecantError, messageOf, RunError } from '@decant/core';
import { codeOf } from '../system-error.ts';
import { isPassingStatus, type RetryPolicy } from './patience.ts';

interface Response {
  readonly status?: number;
  readonly data?: { readonly error?: { readonly errors?: readonly { readonly reason?: string }[] } };
}

function responseOf(error: unknown): Response | undefined {
  return (error as { response?: Response } | undefined)?.response;
}

export function googleStatusOf(error: unknown): number | undefined {
  return responseOf(error)?.status;
}

/** Quotas are counted by the minute, and these attempts outlast one. */
export const GOOGLE_RETRIES: RetryPolicy = {
  attempts: 8,
  isPassing(error) {
    const { status, data } = responseOf(error) ?? {};
    if (data?.error?.errors?.some(({ reason }) => reason === 'rateLimitExceeded')) return true;
    // A line that breaks during the body leaves an error with a good status.
    if (status !== undefined) return status < 300 || isPassingStatus(status);
    // Only errors of the network have a request; one about a key file will not pass.
    return error instanceof Error && 'config' in error && codeOf(error) !== 'ENOTFOUND';
  },
};

/** The client's error is not kept as the cause: it holds the request, with its token. */
export function googleError(error: unknown, accessHint: string): DecantError {
  if (error instanceof DecantError) return error;
  const status = googleStatusOf(error) ?? 0;
  const said = messageOf(error)
    .replace(/(https?:\/\/[^\s?]*)\?\S*/g, '$1')
    .replace(/\.?$/, '.');
  if (status < 300) return new RunError('CONNECTION_FAILED', `Could not reach Google: ${said}`);
  // The token service answers with a bare word, such as invalid_grant, where an API gives an object.
  if (status < 500 && typeof responseOf(error)?.data?.error === 'string') {
    return new RunError('CONNECTION_FAILED', `Google refused the credentials: ${said}`, {
      hint: 'They may have expired or been revoked. Log in again, or make a new key.',
    });
  }
  if (status === 401 || status === 403) {
    return new RunError('CONNECTION_FAILED', `Google denied access: ${said}`, { hint: accessHint });
  }
  return new RunError(status === 404 ? 'NOT_FOUND' : 'STORE_FAILED', `Google answered ${status}: ${said}`);
}

/** Finds the default credentials now, so that their absence isn't reported as a failed request. */
export async function loadGoogleCredentials(auth: { getClient(): Promise<unknown> }): Promise<void> {
  await auth.getClient().catch((error) => {
    // The library's message can quote the file, and so the key.
    const isAbsent = messageOf(error).startsWith('Could not load the default credentials');
    const reason = isAbsent ? 'There are no Google credentials.' : 'The Google credentials could not be loaded.';
    throw new RunError('CONNECTION_FAILED', reason, {
      hint: "Set GOOGLE_APPLICATION_CREDENTIALS to the path of a service account's JSON key file.",
    });
  });
}
