import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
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

/** Kills the server when this process exits, and gives a function that kills it sooner and removes its folder. */
export function stopperOf(server: ChildProcess, folder: string, signal: NodeJS.Signals = 'SIGKILL') {
  const exited = once(server, 'exit');
  // The data is thrown away, so there is no need to wait for a clean shutdown.
  const kill = () => server.kill(signal);
  process.once('exit', kill);
  return async () => {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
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
