import { on } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Answer, Order, Signal } from './messages.ts';
import { hasSpareCore } from './start-thread.ts';

/** Long enough for a second reading, or a next file, to find its code already compiled. */
const IDLE_MILLISECONDS = 1000;

let shared: ReadingThread | undefined;

/** V8 frees dead buffers sooner if it is asked for a new one, and those that come from another thread don't count. */
function promptCollection(): void {
  Buffer.allocUnsafeSlow(128);
}

/** Nothing if the process may have no threads, or a bundler has taken away this module's address. */
function startWorker(workerData: Int32Array): Worker | undefined {
  try {
    const resourceLimits = { maxYoungGenerationSizeMb: 2 };
    return new Worker(new URL('./reading-worker.mjs', import.meta.url), { workerData, execArgv: [], resourceLimits });
  } catch {
    return undefined;
  }
}

/** The one thread that splits large files for the whole process. It never keeps the process alive by itself. */
export class ReadingThread {
  /** Being shared, this can be read without a turn of the event loop. */
  readonly #started = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker = startWorker(this.#started);
  readonly #idleTimer = setTimeout(() => this.#endIfIdle(), IDLE_MILLISECONDS).unref();
  #claimCount = 0;

  private constructor() {
    this.#worker?.on('error', () => Atomics.store(this.#started, 0, 0)).unref();
  }

  /** Starts it if need be, unless other threads have the cores. It stays until each claim is released. */
  static claim(): ReadingThread | undefined {
    if (!hasSpareCore()) return undefined;
    shared ??= new ReadingThread();
    shared.#claimCount++;
    return shared;
  }

  release(): void {
    this.#claimCount--;
    this.#idleTimer.refresh();
  }

  /** It never can if it can't start, as in a bundle that lacks its file. */
  get canTakeOver(): boolean {
    return this.#isReady && hasSpareCore();
  }

  get #isReady(): boolean {
    return Atomics.load(this.#started, 0) === 1;
  }

  /** They end without the null if the thread fails. However they end, the thread has closed the file by then. */
  async *pieces(order: Omit<Order, 'port'>): AsyncGenerator<Answer> {
    const { port1: port, port2 } = new MessageChannel();
    const messages = on(port, 'message', { close: ['close'] });
    const signal = (word: Signal): void => port.postMessage(word);
    this.#worker?.postMessage({ ...order, port: port2 }, [port2]);
    try {
      for (let next = await messages.next(); !next.done; next = await messages.next()) {
        signal('taken');
        // A reader may drop its iterator without ending it.
        port.unref();
        promptCollection();
        yield next.value[0];
        port.ref();
      }
    } finally {
      port.ref();
      signal('stop');
      for await (const _ of messages);
    }
  }

  #endIfIdle(): void {
    // One that has failed is kept, so that it is not tried again.
    if (this.#claimCount > 0 || !this.#isReady) return;
    shared = undefined;
    void this.#worker?.terminate();
  }
}
