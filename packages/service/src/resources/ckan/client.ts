import { messageOf, quote, RunError } from '@decant/core';
import { isPassingStatus, retrying, timeoutMilliseconds } from '@decant/io';
import { z } from 'zod';
import { HttpError } from '../../http/route.ts';
import type { Remote } from '../jobs/fetch-job.ts';
import type { CkanSite } from '../options.ts';

const answerShape = z.union([
  z.object({ success: z.literal(true), result: z.looseObject({}) }),
  z.object({ success: z.literal(false), error: z.looseObject({ __type: z.string().optional() }) }),
]);

/** The site was down or busy, and may not be at the next attempt. */
class Outage extends HttpError {
  constructor(reason: string) {
    super(502, 'CONNECTION_FAILED', reason);
  }
}

/** A client of CKAN's action API, version 3. */
export class CkanClient {
  readonly #site: URL;
  readonly #token: string;

  constructor({ url, token }: CkanSite) {
    const site = URL.canParse(url) ? new URL(url.replace(/\/*$/, '/')) : undefined;
    if (!site || !/^https?:$/.test(site.protocol) || site.username || site.password || site.search)
      throw new RunError('INVALID_OPTION', "CKAN's address must be an http(s) URL, with no password or query.");
    if (!/^[!-~]+$/.test(token))
      throw new RunError('INVALID_OPTION', 'CKAN needs an API token, with no spaces.', {
        hint: 'Put it in DECANT_CKAN_TOKEN.',
      });
    this.#site = site;
    this.#token = token;
  }

  /** Where a resource's file is. */
  async remoteOf(id: string, signal: AbortSignal): Promise<Remote> {
    const { url, url_type: kind } = await this.#call('resource_show', { id }, signal);
    if (typeof url !== 'string' || !URL.canParse(url))
      throw new RunError('UNSUPPORTED', 'That resource of CKAN has no URL.');
    // A private upload needs the token. A link never gets it: any editor could aim one at the site's own API.
    const { origin, pathname } = new URL(url);
    const isUpload = kind === 'upload' && origin === this.#site.origin && pathname.includes(`/resource/${id}/download`);
    return { url, authorization: isUpload ? this.#token : undefined };
  }

  /** Sets these keys of a resource, and leaves the others. */
  async patch(id: string, keys: object, signal: AbortSignal): Promise<void> {
    const policy = { attempts: 5, isPassing: (error: unknown) => error instanceof Outage };
    await retrying(policy, () => this.#call('resource_patch', { ...keys, id }, signal), signal);
  }

  async #call(action: string, parameters: object, signal: AbortSignal): Promise<Record<string, unknown>> {
    const { status, body } = await this.#post(action, parameters, signal).catch((error: Error) => {
      throw new Outage(`Could not get an answer from CKAN (${messageOf(error.cause ?? error)}).`);
    });
    if (isPassingStatus(status)) throw new Outage(`CKAN answered ${action} with ${status}.`);
    // A failure may come with any status, 200 included.
    const { data: answer } = answerShape.safeParse(body);
    if (answer?.success) return answer.result;
    if (!answer) {
      throw new HttpError(502, 'CONNECTION_FAILED', `CKAN answered ${action} with ${status}, and no API result.`, {
        hint: "Check the site's address. Redirects are not followed.",
      });
    }
    const { __type: type = 'Error', ...details } = answer.error;
    if (type === 'Not Found Error') throw new RunError('NOT_FOUND', 'CKAN has no such resource.');
    const told = JSON.stringify(details).replaceAll(this.#token, '***').slice(0, 300);
    throw new HttpError(502, 'STORE_FAILED', `CKAN refused ${action} with ${quote(type)}: ${told}`);
  }

  async #post(action: string, parameters: object, signal: AbortSignal): Promise<{ status: number; body: unknown }> {
    const response = await fetch(new URL(`api/3/action/${action}`, this.#site), {
      method: 'POST',
      headers: { authorization: this.#token, 'content-type': 'application/json', 'user-agent': 'decant' },
      body: JSON.stringify(parameters),
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMilliseconds())]),
    });
    return { status: response.status, body: await response.json().catch(() => undefined) };
  }
}
