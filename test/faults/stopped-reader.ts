import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { BINARY, scratch } from '../helpers.ts';
import type { Store } from './stores.ts';
import { IS_SWEEP, Trial } from './trial.ts';

const SCRIPT = fileURLToPath(new URL('stop-early.js', import.meta.url));

export async function expectNothingLeftOpen(location: string, format?: string) {
  const path = scratch();
  mkdirSync(path('temporary'));
  const args = [SCRIPT, location, path('temporary/out.csv'), ...(format ? [format] : [])];
  const env = { ...process.env, TMPDIR: path('temporary'), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env, timeout: 50_000 });
  expect({ ...JSON.parse(stdout), stderr }).toEqual({
    break: 'done',
    close: 'done',
    preview: 'done',
    'a signal in a copy': 'ABORTED',
    'a signal in an audit': 'ABORTED',
    'an error in a step': 'SyntaxError',
    'a closed stream': 'OUTPUT_CLOSED',
    stderr: '',
  });
}

export async function expectQuietAtClosedPipe(location: string, format?: string) {
  const args = ['--no-warnings', BINARY, 'copy', location, '-', '--log-level', 'error'];
  const child = spawn(process.execPath, format ? [...args, '--format', format] : args);
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([once(child, 'exit'), text(child.stderr)])).toEqual([[0, null], '']);
}

export function stoppedReader(store: Store) {
  // Only Linux lists a process's handles by name.
  test.runIf(process.platform === 'linux')('a reader that stops early leaves nothing open, and exits', async () => {
    const { place } = await Trial.forReading(store);
    await expectNothingLeftOpen(place.location, store.format);
    // To a source, this is much like the closed stream above.
    if (IS_SWEEP) await expectQuietAtClosedPipe(place.location, store.format);
  });
}
