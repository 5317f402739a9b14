// On a thread of its own, so that it can stop a case that never yields. It is sent each input, serialized.
import { writeFileSync, writeSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';

// Processor time, so that a busy machine doesn't look like a hang. The clock catches a promise that never settles.
const MOST_PROCESSOR_SECONDS = 15;
const MOST_CLOCK_SECONDS = 240;
const MOST_BYTES = 1.5e9;

const processorSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
let cases = 0;
let current;

function excess() {
  if (process.memoryUsage.rss() > MOST_BYTES) return `took over ${MOST_BYTES / 1e9} GB`;
  if (processorSeconds() - current.processor > MOST_PROCESSOR_SECONDS) return 'kept the processor busy';
  return performance.now() - current.clock > MOST_CLOCK_SECONDS * 1000 ? 'never ended' : undefined;
}

parentPort.on('message', (input) => {
  cases++;
  current = { input, processor: processorSeconds(), clock: performance.now() };
});

setInterval(() => {
  const fault = current && excess();
  if (!fault) return;
  writeFileSync(workerData.path, current.input);
  writeSync(2, `Case ${cases} ${fault}. Its input is in ${workerData.path}\n`);
  process.kill(process.pid, 'SIGKILL');
}, 200);
