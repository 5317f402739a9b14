import { type SqlMessage, sqlChannel } from '@decant/core';
import { pipeline, source, target } from 'decant';
import { onTestFinished } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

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
