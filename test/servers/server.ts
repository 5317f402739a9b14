import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { findProgram } from '../../scripts/programs.js';

/** A throwaway database server on loopback. */
export interface TestServer {
  /** Makes an empty database, and gives its URL. */
  createDatabase(): Promise<string>;
  stop(): Promise<void>;
}

/** For `describe.skipIf`. In CI a missing program is a failure. */
export function lacks(program: string) {
  if (findProgram(program)) return false;
  if (process.env.CI) throw new Error(`${program} is not installed.`);
  return true;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Tries until `attempt` stops throwing, for up to a minute. */
export async function eventually<T>(attempt: () => Promise<T>) {
  for (const deadline = Date.now() + 60_000; ; await setTimeout(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
