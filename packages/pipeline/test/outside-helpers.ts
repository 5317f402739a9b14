import { source, target } from 'decant';
import { onTestFinished } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { type SqlMessage, sqlChannel } from '../../core/src/index.ts';
import { Layout } from '../src/graph/layout.ts';
import { runGraph } from '../src/graph/run-graph.ts';
import { wire } from '../src/graph/wire.ts';
import { Log } from '../src/log.ts';

export const pipeline = (steps) => ({
  run: (options = {}) =>
    runGraph({ ...options, log: new Log(options) }, (graph) => void wire(graph, new Layout(steps), undefined, false)),
});

/** What comes out of some steps. */
export async function outputOf(...steps: unknown[]) {
  const output = scratch()('out.parquet');
  await pipeline([...steps, target(output)]).run();
  return readAll(source(output));
}

/** The statements that run from now until the test ends. */
export function watchSql() {
  const messages: SqlMessage[] = [];
  const keep = (message: unknown) => void messages.push(message as SqlMessage);
  sqlChannel.subscribe(keep);
  onTestFinished(() => void sqlChannel.unsubscribe(keep));
  return messages;
}
