// A run's moments are its acts on the outside world: each change to a file, each write to a socket, each statement of
// SQLite. Counting them, unlike sleeping, puts a fault at the same point on any machine.
import { subscribe } from 'node:diagnostics_channel';
import files from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';

const FILE_CALLS = ['open', 'writeFile', 'copyFile', 'mkdir', 'chmod', 'link', 'rename', 'unlink', 'rm', 'rmdir'];
const HANDLE_CALLS = ['write', 'writev', 'sync', 'datasync'];

function watchCall(owner, name, reach) {
  const call = owner[name];
  owner[name] = async function (...args) {
    if (name !== 'open' || /[wa+]/.test(args[1] ?? '')) await reach(name);
    return call.apply(this, args);
  };
}

function watchSending(name, reach) {
  const send = Socket.prototype[name];
  Socket.prototype[name] = function (...args) {
    if (!this.connecting && !this.remotePort) return send.apply(this, args);
    const go = () => {
      send.apply(this, args);
      reach('sent');
    };
    const waiting = reach('send');
    return waiting ? void waiting.then(go) : go();
  };
}

/**
 * Calls `reach` with the name of each moment, just before its act, or for `sent` just after. If it gives a promise, a
 * call on a file or a `send` waits for that, and the former fails with it.
 */
export async function watchMoments(reach) {
  const handle = await files.open(new URL(import.meta.url));
  await handle.close();
  for (const name of FILE_CALLS) watchCall(files, name, reach);
  for (const name of HANDLE_CALLS) watchCall(Object.getPrototypeOf(handle), name, reach);
  for (const name of ['_write', '_writev']) watchSending(name, reach);
  subscribe('decant:sql', ({ store }) => store === 'SQLite' && reach('statement'));
  syncBuiltinESMExports();
}
