// Stops reading a source early in each way, and prints what each has left open. It must then exit by itself.
import { subscribe } from 'node:diagnostics_channel';
import { readdirSync, readlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { audit, copy, preview, source, toStream } from '../../dist/index.mjs';

const [location, output, format] = process.argv.slice(2);
/** HTTP clients keep idle connections, in a way that doesn't hold up an exit. */
const poolsConnections = /^(https?|s3|bigquery):/.test(location);
const threads = new Set();
subscribe('worker_threads', ({ worker }) => threads.add(worker.on('exit', () => threads.delete(worker))));

function openThings() {
  const handles = readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return Number(fd) > 2 ? [readlinkSync(`/proc/self/fd/${fd}`)] : [];
    } catch {
      return [];
    }
  });
  return [
    ...handles.filter(
      (name) => name.startsWith(tmpdir()) || /decant|etilqs/.test(name) || (!poolsConnections && /^socket/.test(name)),
    ),
    ...process.getActiveResourcesInfo().filter((name) => /TCP|Timeout/.test(name)),
    ...Array.from(threads, () => 'a thread'),
    ...readdirSync(tmpdir()),
  ];
}

function stepThat(act) {
  const process = (batch) => {
    act();
    return batch;
  };
  return { name: 'act', start: (fields) => ({ fields, process }) };
}

function withSignal(work) {
  const stopping = new AbortController();
  return work(stopping.signal, () => stopping.abort());
}

const WAYS = {
  async break() {
    const input = source(location, { format });
    for await (const _ of input.records()) break;
    // A download is kept for another reading, until the source is closed.
    if (/^(http|s3):/.test(location)) await input.close();
  },
  async close() {
    const input = source(location, { format });
    await input.initialize();
    await input.close();
  },
  preview: () => preview(location, { format, rows: 1 }),
  'a signal in a copy': () =>
    withSignal((signal, stop) => copy(location, output, { format, signal, steps: [stepThat(stop)] })),
  'a signal in an audit': () => withSignal((signal, onProgress) => audit(location, { format, signal, onProgress })),
  'an error in a step': () => copy(location, output, { format, steps: [stepThat(() => JSON.parse('{'))] }),
  'a closed stream': () =>
    copy(location, toStream(new Writable({ write: (_, __, done) => done(new Error('gone')) })), { format }),
};

const report = {};
for (const [way, run] of Object.entries(WAYS)) {
  const ending = await run().then(
    () => 'done',
    (error) => error.code ?? error.name,
  );
  // Closing may still be under way when a signal has ended the call.
  for (let looks = 0; looks < 300 && openThings().length > 0; looks++) await setTimeout(10);
  report[way] = [ending, ...openThings()].join(' ');
}
console.log(JSON.stringify(report));
