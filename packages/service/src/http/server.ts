import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, RunError } from '@decant/core';
import { codeOf } from '@decant/io';
import type { OwnLog } from '../own-log.ts';
import type { Access } from './access.ts';
import { replyToError, send, statusOf } from './reply.ts';
import { requestOf } from './request.ts';
import type { Route } from './route.ts';
import { findRoute } from './router.ts';

const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 600_000, connectionsCheckingInterval: 2000 };
const SILENCE_MS = 120_000;
const MOST_CONNECTIONS = 1000;
/** How long a client may go on sending a body that has been refused. */
const DISCARD_MS = 2000;

export class HttpServer {
  readonly #server: Server;
  readonly #routes: readonly Route[];
  readonly #access: Access;
  readonly #log: OwnLog;
  readonly #answers = new Set<Promise<unknown>>();

  constructor(routes: readonly Route[], access: Access, log: OwnLog) {
    this.#routes = [access.sessionRoute, ...routes];
    this.#access = access;
    this.#log = log;
    this.#server = createServer(TIMEOUTS, (message, response) => {
      // While the answer is being made, as a download is, the silence is the server's own.
      response.on('timeout', () => (message.complete && !response.headersSent) || message.socket.destroy());
      const closed = new Promise((resolve) => response.once('close', resolve));
      const answer = Promise.all([this.#answer(message, response), closed]).finally(() => this.#answers.delete(answer));
      this.#answers.add(answer);
    }).setTimeout(SILENCE_MS);
    this.#server.maxConnections = MOST_CONNECTIONS;
  }

  /** Gives the server's URL. */
  async listen(port: number): Promise<string> {
    const { host } = this.#access;
    await once(this.#server.listen(port, host), 'listening').catch((cause) => {
      const isTaken = codeOf(cause) === 'EADDRINUSE';
      const reason = isTaken ? `Port ${port} is in use.` : `Could not listen: ${messageOf(cause)}.`;
      throw new RunError('CONNECTION_FAILED', reason, {
        hint: isTaken ? 'Give another with --port.' : undefined,
        cause,
      });
    });
    this.#server.on('error', (error) => this.#log('error', messageOf(error)));
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Requests under way may finish until the deadline. */
  async close(deadline: number): Promise<void> {
    this.#server.close();
    await Promise.race([
      Promise.all(this.#answers),
      sleep(Math.max(0, deadline - Date.now()), undefined, { ref: false }),
    ]);
    this.#server.closeAllConnections();
  }

  async #answer(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => response.writableFinished || gone.abort());
    const [, path, search] = /^([^?]*)(.*)$/s.exec(message.url ?? '') ?? [];
    try {
      this.#access.checkOrigin(message);
      const { route, params } = findRoute(this.#routes, message.method, path);
      if (!route.isPublic) this.#access.checkToken(message);
      await send(response, await route.handle(requestOf(message, search, params, gone.signal)));
    } catch (error) {
      if (message.socket.destroyed) return;
      if (response.headersSent || statusOf(error) === 500)
        this.#log('error', `${message.method} ${path}: ${messageOf(error)}`);
      if (response.headersSent) response.destroy();
      else await send(response, replyToError(error));
    }
    if (message.complete) return;
    message.resume();
    setTimeout(() => message.complete || message.socket.destroy(), DISCARD_MS).unref();
  }
}
