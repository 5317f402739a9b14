import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/** `now` loses what is on its way. `answer` lets the server act, and loses what it says. */
export interface Break {
  readonly when: 'now' | 'answer';
  /** Until `mend`, new connections break too. */
  readonly lasts?: boolean;
  /** The connections end in good order, as if all had been said. */
  readonly isPolite?: boolean;
  /** How much of the server's answers gets through first. */
  readonly afterBytes?: number;
}

/** The way to a server, which a test can break. */
export interface Line {
  break(how: Break): void;
  mend(): void;
  /** Waits until the server has done all that it was sent, and has hung up. */
  settled(): Promise<unknown>;
}

/** A TCP relay on loopback, in front of a test's own server. */
export async function startProxy(serverPort: number) {
  const pairs = new Map<Socket, Socket>();
  let armed: Break | undefined;
  let bytesLeft = 0;
  let isDown = false;

  const cut = ({ lasts = false, isPolite }: Break) => {
    armed = undefined;
    isDown = lasts;
    for (const [client, server] of pairs) {
      client.unpipe(server).resume();
      server.end();
      if (isPolite) client.end();
      else if (client.writable) client.resetAndDestroy();
    }
  };

  const relay = createServer({ noDelay: true }, (client) => {
    client.on('error', () => {});
    if (isDown) return client.resetAndDestroy();
    const server = connect({ port: serverPort, host: '127.0.0.1', noDelay: true });
    pairs.set(client, server);
    client.on('close', () => server.end().resume()).pipe(server);
    client.on('drain', () => server.resume());
    server.on('error', () => {}).on('close', () => pairs.delete(client) && client.end());
    server.on('data', (bytes) => {
      if (!client.writable) return;
      const passed = armed ? bytes.subarray(0, bytesLeft) : bytes;
      bytesLeft -= passed.length;
      if (!client.write(passed)) server.pause();
      if (armed && passed.length < bytes.length) cut(armed);
    });
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');

  const line: Line = {
    break(how) {
      if (how.when === 'now') return cut(how);
      armed = how;
      bytesLeft = how.afterBytes ?? 0;
    },
    mend() {
      armed = undefined;
      isDown = false;
    },
    settled: () => Promise.all(Array.from(pairs.values(), (server) => new Promise((done) => server.on('close', done)))),
  };
  const stop = () => {
    for (const pair of pairs) for (const socket of pair) socket.destroy();
    relay.close();
  };
  return { line, port: relay.address().port, stop };
}
