import { describe } from 'vitest';
import { changedSource } from './changed-source.ts';
import { fullDisk } from './full-disk.ts';
import { rivalAtEachRename, rivalWriter } from './rival-writer.ts';
import { stoppedReader } from './stopped-reader.ts';
import { readerAtEachMoment, stoppedWriter } from './stopped-writer.ts';
import { LOCAL_STORES } from './stores.ts';
import { TIME_LIMIT } from './trial.ts';

for (const store of LOCAL_STORES) {
  describe(store.name, TIME_LIMIT, () => {
    for (const faults of [stoppedWriter, readerAtEachMoment, fullDisk, rivalWriter, changedSource, stoppedReader])
      faults(store);
    if (store.name !== 'SQLite') rivalAtEachRename(store);
  });
}
