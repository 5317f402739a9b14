import { join, resolve } from 'node:path';
import { filesIn } from './files.ts';
import { isFinished, madeIn, RECORDS } from './manifest.ts';
import type { Inputs } from './task.ts';

export interface StoredCheckpoint extends Inputs {
  /** Its task's. */
  readonly name: string;
  readonly records: string;
}

/** The finished checkpoints in a working folder, or in its `previous` folder, in order. */
export async function readCheckpoints(folder: string): Promise<StoredCheckpoint[]> {
  const finished = (await madeIn(resolve(folder))).filter(isFinished);
  return Promise.all(
    finished.map(async ({ path, manifest }) => ({
      name: manifest.task,
      records: join(path, RECORDS),
      ...(await filesIn(path)),
    })),
  );
}
