import {
  type Batch,
  copyWith,
  type Location,
  RunError,
  reshapedDatasetName,
  type SharedStage,
  target,
} from '@decant/core';
import type { CopyOptions, CopyResult } from '@decant/quality';
import { checkOptions, type OnWorkers, sendableLocation } from './options.ts';
import { isPostgres } from './permissions.ts';
import { batchOf } from './row-notes.ts';
import { identityOf } from './sameness.ts';
import { type SharedSource, withSharedSource } from './shared-source.ts';
import type { PartLoad } from './task.ts';

function targetIn(targets: readonly (string | URL)[]): Location {
  const locations = targets.map(sendableLocation);
  if (locations.length === 1 && isPostgres(locations[0])) return locations[0];
  throw new RunError('UNSUPPORTED', 'With --redis, a copy has one target, which is a PostgreSQL table.', {
    dataset: locations.find((location) => !isPostgres(location))?.label,
    hint: 'Leave out --redis to copy on this machine.',
  });
}

/** Adopts the parts in order. Where one widens a column, those after it are staged again, as one process would write them. */
async function* stagedBatches(
  shared: SharedSource,
  stage: SharedStage,
  load: Omit<PartLoad, 'ticket' | 'index'>,
): AsyncGenerator<Batch> {
  const { typing, firstBadRow } = shared;
  if (firstBadRow && !load.keepsBadRows) throw firstBadRow;
  let [next, rows] = [0, 0];
  for (let used: PartLoad['ticket'] | undefined; used !== stage.ticket; ) {
    const { ticket } = stage;
    used = ticket;
    const answers = shared.run((index) => ({ work: 'copy', typing, load: { ...load, ticket, index } }), next, rows);
    for await (const { report } of answers) {
      for await (const note of stage.adopt(next++)) yield batchOf(note);
      rows += report.rowCount;
      if (stage.ticket !== ticket) break;
    }
  }
  await shared.close();
}

/** Like `copy` to one PostgreSQL table, with the rows read and staged by the workers of a Redis. It commits here. */
export async function copyOnWorkers(
  from: string | URL,
  to: string | URL | readonly (string | URL)[],
  options: OnWorkers<CopyOptions>,
): Promise<CopyResult> {
  checkOptions(options);
  const targets = [to].flat();
  const location = targetIn(targets);
  const { redis, waitSeconds, onWaiting, ...copying } = options;
  const { key, evolve, deleteMissing, rejects, mode = deleteMissing ? 'upsert' : undefined } = copying;
  return withSharedSource(from, { format: copying.format }, options, async (stream, shared) => {
    const output = target(targets[0]);
    const result = await copyWith(
      {
        async *writeElsewhere(stage, fields) {
          const identity = await output.endpoint.use(async ({ connection }) => identityOf(connection));
          const dataset = location.dataset ?? reshapedDatasetName((await stream.names()).name, copying) ?? '';
          yield* stagedBatches(shared, stage, {
            database: { location: location.label, identity },
            settings: { dataset, mode, key: key && [...key], evolve, deleteMissing },
            fields: [...fields],
            keepsBadRows: rejects !== undefined,
          });
        },
      },
      stream,
      output,
      copying,
    );
    return { ...result, checks: [] };
  });
}
