import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { FieldStatistics } from '../statistics/field-statistics.ts';
import { boxDecimals, type Request } from './messages.ts';
import { unshare } from './shared-batch.ts';

/** The far side of a `StatisticsThread`. */
export function serveStatistics(): void {
  const port = parentPort as MessagePort;
  const finished: Int32Array = workerData;
  const adopted: FieldStatistics[] = [];
  port.on('message', (request: Request) => {
    if (request.kind === 'adopt') {
      const statistics = new FieldStatistics(request.field, request.budget);
      statistics.mergeState(request.state);
      adopted.push(statistics);
    } else if (request.kind === 'probe') {
      const { fields, positions } = unshare(request.batch);
      for (const [index, texts] of fields.entries()) adopted[index].probeTexts(texts, positions.length, positions);
      Atomics.add(finished, 0, 1);
      port.postMessage(undefined);
    } else port.postMessage(boxDecimals(adopted.map((each) => each.result())));
  });
  Atomics.store(finished, 0, 0);
}
