import type { Connection, ReadRequest, Table, Transaction } from '@decant/core';
import type { Place } from '../stores/place.ts';

export interface RemotePlace extends Place {
  /** Drops any download that is under way. */
  hangUp(): void;
  /** Drops what has been downloaded, too. */
  discard(): void;
}

/**
 * Hangs up when its last table closes. It has no `close` of its own, so the core keeps it, and a source that is read
 * again finds the bytes from which its fields were decided.
 */
export function hangingUp(connection: Connection, place: RemotePlace): Connection {
  let users = 0;

  async function read(request: ReadRequest): Promise<Table> {
    let isOpen = true;
    const release = (): void => {
      request.signal?.removeEventListener('abort', release);
      if (isOpen && --users === 0) place.hangUp();
      isOpen = false;
    };
    users++;
    request.signal?.addEventListener('abort', release);
    try {
      const table = await connection.read(request);
      return { ...table, close: () => Promise.resolve(table.close?.()).finally(release) };
    } catch (error) {
      release();
      throw error;
    }
  }

  function begin(): Transaction {
    // A write may be reading the old file at any time, so from now on only idleness ends a download.
    users++;
    return connection.begin();
  }

  function dispose(): void {
    connection.dispose?.();
    place.discard();
  }

  return { ...connection, read, begin, dispose };
}
