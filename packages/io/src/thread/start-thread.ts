import { availableParallelism } from 'node:os';
import { Worker, type WorkerOptions } from 'node:worker_threads';

let threadCount = 0;

/** Starts a thread that keeps a core busy for as long as it lives. */
export function startThread(file: URL, options: WorkerOptions): Worker {
  // The process's own options, such as --input-type, may not suit a file.
  const worker = new Worker(file, { ...options, execArgv: [] });
  threadCount++;
  return worker.once('exit', () => threadCount--);
}

export function hasSpareCore(): boolean {
  return threadCount + 1 < availableParallelism();
}
