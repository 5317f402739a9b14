// Preloaded into a command, which then sends itself FAULT_SIGNAL at the moment FAULT_MOMENT.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { watchMoments } from './moments.js';

let left = Number(process.env.FAULT_MOMENT);

if (isMainThread) {
  await watchMoments(() => {
    if (left-- !== 0) return;
    writeSync(1, 'struck');
    process.kill(process.pid, process.env.FAULT_SIGNAL);
  });
}
