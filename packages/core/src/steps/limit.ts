import { Batch } from '../batch/batch.ts';
import { headOf } from '../batch/raw-batch.ts';
import { checkCount } from '../check-options.ts';
import type { Step, SyncStepRun } from './step.ts';

/** Keeps the first rows, and stops reading there. */
export function limitRows(count: number): Step<SyncStepRun> {
  return {
    name: 'limit',
    start(fields) {
      checkCount('limit', count);
      let left = count;
      return {
        fields,
        get isDone() {
          return left === 0;
        },
        process(batch) {
          const head = new Batch(fields, headOf(batch, left));
          left -= head.length;
          return head;
        },
      };
    },
  };
}
