import { type Location, RunError } from '@decant/core';
import {
  GOOGLE_RETRIES,
  googleError,
  importPeer,
  loadGoogleCredentials,
  retrying,
  timeoutMilliseconds,
} from '@decant/io';
import type { BigQuery } from '@google-cloud/bigquery';

/** `bigquery://project/dataset`, and the project that pays for jobs if that is another. */
const ADDRESS = /^bigquery:\/\/([a-z\d][\w.:-]*)\/(\w+)\/?(?:\?billing=([a-z\d][\w.:-]*))?$/i;

export interface Call {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly params?: Record<string, string | number | boolean | undefined>;
  readonly headers?: Record<string, string>;
  readonly data?: object;
  readonly signal?: AbortSignal;
}

export interface Answer<Body> {
  readonly status: number;
  readonly headers: Headers;
  readonly data: Body;
}

export function rethrowExplained(error: unknown): never {
  throw googleError(error, 'The account needs the roles BigQuery Job User, and Data Viewer or Data Editor.');
}

export function unlessNotFound(error: unknown): undefined {
  if (error instanceof RunError && error.code === 'NOT_FOUND') return undefined;
  throw error;
}

/**
 * BigQuery's REST API, through the client's credentials, endpoints and transport. The client's own methods round values
 * as they decode them, rewrite `{{projectId}}` in whatever is sent, and can't hold back the end of an upload.
 */
export class Api {
  readonly project: string;
  readonly dataset: string;
  readonly billingProject: string;
  readonly #client: BigQuery;

  private constructor(client: BigQuery, project: string, dataset: string) {
    this.#client = client;
    this.project = project;
    this.dataset = dataset;
    this.billingProject = client.projectId;
  }

  static async open({ address }: Location): Promise<Api> {
    const [, project, dataset, billingProject = project] = ADDRESS.exec(address) ?? [];
    if (project === undefined)
      throw new RunError('INVALID_OPTION', 'It is not of the form bigquery://project/dataset#table.');
    const { BigQuery } = await importPeer('@google-cloud/bigquery', () => import('@google-cloud/bigquery'), 8);
    const client = new BigQuery({ projectId: billingProject });
    await loadGoogleCredentials(client.authClient);
    return new Api(client, project, dataset);
  }

  get datasetUrl(): string {
    return `${this.#client.baseUrl}/projects/${this.project}/datasets/${this.dataset}`;
  }

  get billingUrl(): string {
    return `${this.#client.baseUrl}/projects/${this.billingProject}`;
  }

  get uploadUrl(): string {
    return `${this.#client.apiEndpoint}/upload/bigquery/v2/projects/${this.billingProject}/jobs`;
  }

  tableUrl(tableId: string): string {
    return `${this.datasetUrl}/tables/${encodeURIComponent(tableId)}`;
  }

  /** One attempt. In an upload, 308 means "go on". */
  attempt<Body>(url: string, { params = {}, ...call }: Call): Promise<Answer<Body>> {
    return this.#client.authClient.request<Body>({
      ...call,
      url,
      params: Object.fromEntries(Object.entries(params).filter(([, value]) => value !== undefined)),
      timeout: timeoutMilliseconds(120),
      // It would go through an upload byte by byte, and its errors are never passed on.
      errorRedactor: false,
      validateStatus: (status) => status < 300 || (status === 308 && call.method === 'PUT'),
      // The token would follow one to another port or to a subdomain.
      redirect: 'manual',
    });
  }

  /** For a call that is safe to repeat. */
  async call<Body>(url: string, call: Call = {}): Promise<Body> {
    const answer = retrying(GOOGLE_RETRIES, () => this.attempt<Body>(url, call), call.signal);
    return (await answer.catch(rethrowExplained)).data;
  }
}
