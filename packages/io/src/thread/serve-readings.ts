import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { FileInput } from '../input/file-input.ts';
import type { Piece, Splitter } from '../input/splitter.ts';
import { openText } from '../input/text-source.ts';
import type { Order, Signal } from './messages.ts';

const MOST_PIECES_AHEAD = 4;

async function fill({ file, from, port }: Order, splitter: Splitter): Promise<void> {
  const signals: AsyncIterator<Signal[]> = on(port, 'message');
  const memoryOf = (piece?: Piece): Set<ArrayBuffer> =>
    new Set(piece && splitter.arraysOf(piece).map(({ buffer }) => buffer as ArrayBuffer));
  let sentCount = 0;
  // A piece can move only once the next has been cut, which starts in the same memory.
  let held: Piece | undefined;
  const sendHeld = (next?: Piece): void => {
    const inUse = memoryOf(next);
    // Small buffers share a pool, and are quick to copy.
    const moving = [...memoryOf(held)].filter((memory) => memory.byteLength > Buffer.poolSize && !inUse.has(memory));
    if (held) port.postMessage(held, moving);
    held = next;
  };
  for await (const piece of splitter.split(await openText(new FileInput(file.path, file.stats)), from)) {
    sendHeld(piece);
    if (sentCount++ >= MOST_PIECES_AHEAD && (await signals.next()).value[0] === 'stop') return;
  }
  sendHeld();
  port.postMessage(null);
}

/** The far side of the reading thread. */
export function serveReadings(splitters: readonly Splitter[]): void {
  (parentPort as MessagePort).on('message', (order: Order) => {
    void fill(order, splitters.find(({ name }) => name === order.splitter) as Splitter)
      // The main thread then reads on by itself, and meets the error with its class intact.
      .catch(() => {})
      .finally(() => order.port.close());
  });
  Atomics.store(workerData, 0, 1);
}
