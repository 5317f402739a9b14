import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, vi } from 'vitest';

export const TOKEN = 'ya29.secret-token';

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingMessage['headers'];
  readonly body: Buffer;
}

export class Answer {
  constructor(
    readonly status: number,
    readonly body: unknown = '',
    readonly headers: Record<string, string> = {},
  ) {}
}

/** An error in the form that Google's APIs share. */
export function refusal(code: number, message: string, reason = 'invalid') {
  return new Answer(code, { error: { code, message, errors: [{ message, reason }] } });
}

/** `lost` carries the call out and then breaks the line. An answer is given in place of carrying it out. */
export type Fault = 'lost' | Answer | undefined;

/**
 * Serves an API on loopback, with a token endpoint, and gives Google's clients credentials that lead only there. They
 * are of the federated kind, the one whose file can name its token endpoint.
 */
export function googleServer(endpointVariable: string, handle: (call: Call) => unknown) {
  const folder = mkdtempSync(join(tmpdir(), 'decant-google-'));
  const answering = new Set<Promise<unknown>>();
  const google = {
    origin: '',
    calls: [] as Call[],
    fault: (_: Call): Fault => undefined,
    /** Waits until the calls that have arrived are carried out. */
    settled: () => Promise.all(answering),
    signOut: () => vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', ''),
  };
  const answerTo = async (call: Call) => {
    try {
      const isOpen = call.url.pathname.startsWith('/spreadsheets/');
      if (!isOpen && call.headers.authorization !== `Bearer ${TOKEN}`) throw refusal(401, 'Login required.');
      const result = await handle(call);
      return result instanceof Answer ? result : new Answer(200, result);
    } catch (error) {
      return error instanceof Answer ? error : refusal(418, `The test server failed: ${error.stack}`);
    }
  };
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const { method = '', headers } = request;
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const call = { method, headers, body, url: new URL(request.url ?? '', google.origin) };
    let answer = new Answer(200, { access_token: TOKEN, token_type: 'Bearer', expires_in: 3600 });
    if (call.url.pathname !== '/token') {
      google.calls.push(call);
      const fault = google.fault(call);
      answer = fault instanceof Answer ? fault : await answerTo(call);
      if (fault === 'lost') return response.destroy();
    }
    const isRaw = typeof answer.body === 'string' || answer.body instanceof Uint8Array;
    response.writeHead(answer.status, { ...(!isRaw && { 'content-type': 'application/json' }), ...answer.headers });
    response.end(isRaw ? answer.body : JSON.stringify(answer.body));
  };
  const server = createServer((request, response) => {
    const served = serve(request, response).finally(() => answering.delete(served));
    answering.add(served);
  });

  async function start() {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    google.origin = `http://127.0.0.1:${server.address().port}`;
    const credentials = {
      type: 'external_account',
      audience: 'test',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${google.origin}/token`,
      cloud_resource_manager_url: `${google.origin}/projects/`,
      credential_source: { file: join(folder, 'subject') },
    };
    writeFileSync(join(folder, 'subject'), 'subject');
    writeFileSync(join(folder, 'credentials.json'), JSON.stringify(credentials));
  }
  const environment = () => ({
    [endpointVariable]: google.origin,
    METADATA_SERVER_DETECTION: 'none',
    // On Google's own machines the clients ask a metadata server whatever that says.
    GCE_METADATA_IP: google.origin,
    GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'credentials.json'),
    GOOGLE_CLOUD_PROJECT: 'shop',
    // Keeps the clients from finding a developer's own login.
    HOME: folder,
    APPDATA: folder,
    CLOUDSDK_CONFIG: folder,
    NO_PROXY: '127.0.0.1',
    DECANT_RETRY_PAUSE: '0.001',
  });
  function stop() {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
  return Object.assign(google, { start, environment, stop });
}

/** A `googleServer` for the tests of a file. */
export const useGoogle: typeof googleServer = (...api) => {
  const google = googleServer(...api);
  beforeAll(google.start);
  beforeEach(() => {
    google.calls = [];
    google.fault = () => undefined;
    for (const [name, value] of Object.entries(google.environment())) vi.stubEnv(name, value);
  });
  afterAll(google.stop);
  return google;
};
