import { Delivery, type DeliveryOptions, type DeliveryResult } from '../delivery/delivery.ts';
import type { Destination } from '../delivery/destination.ts';
import type { Flow } from '../delivery/flow.ts';
import { given, type WriteOptions } from '../options.ts';
import { Endpoint } from '../streams/endpoint.ts';
import { type SourceLike, SourceStream, withSource } from '../streams/source-stream.ts';
import { TargetStream } from '../streams/target-stream.ts';
import { datasetsToCopy, flowOf } from './copy-flows.ts';
import { type CopyOptions, checkCopyOptions, splitCopyOptions } from './copy-options.ts';
import { rejectsAt } from './rejects-target.ts';
import { withGuess } from './with-guess.ts';

/** A location or a stream to write. */
export type TargetLike = string | URL | TargetStream;

/** What a copy did, in all and for each dataset. */
export type CopyResult = DeliveryResult;

async function destinationOf(to: TargetLike, options: WriteOptions): Promise<Destination> {
  if (!(to instanceof TargetStream)) return { endpoint: Endpoint.at(to, options.format), settings: options };
  const { endpoint, settings } = await to.handOver();
  return { endpoint, settings: { ...options, ...given(settings) } };
}

/** Runs `work` while every read of the source's store sees one state of it. */
async function inSnapshot<T>({ endpoint }: SourceStream, work: () => Promise<T>): Promise<T> {
  const end = await endpoint.use(async ({ connection }) => connection.snapshot?.());
  try {
    return await work();
  } finally {
    await end?.();
  }
}

/** A guess is one reading, which can't be shared, and what it gives may be thrown away, which only a renaming allows. */
function mayGuess(from: SourceLike, { steps = [], incremental, rejects }: CopyOptions): boolean {
  return !(from instanceof SourceStream) && steps.length === 0 && incremental === undefined && rejects === undefined;
}

/**
 * Copies a dataset to one or more targets, or every dataset of a store to other stores. Either each target gets all the
 * rows, or none changes.
 */
export function copy(
  from: SourceLike,
  to: TargetLike | readonly TargetLike[],
  options: CopyOptions = {},
): Promise<CopyResult> {
  return copyWith({}, from, to, options);
}

/** A copy whose rows other processes may write. */
export async function copyWith(
  means: Pick<Flow, 'writeElsewhere'>,
  from: SourceLike,
  to: TargetLike | readonly TargetLike[],
  options: CopyOptions,
): Promise<CopyResult> {
  const { signal, onProgress, rejects, maxRejects, only, dryRun } = options;
  const { reading, writing } = splitCopyOptions(options);
  const locations = [to].flat();
  checkCopyOptions(options, locations.length);
  const targets = await Promise.all(locations.map((location) => destinationOf(location, writing)));

  return withSource(from, reading, async (input) => {
    const datasets = await datasetsToCopy(input, targets, only);
    const flows: Flow[] = [];
    for (const dataset of datasets ?? [undefined]) {
      flows.push({ ...(await flowOf(input.with({ dataset }), targets, options)), ...means, isOfStore: !!datasets });
    }
    const settings: DeliveryOptions = {
      signal,
      onProgress,
      rejects: rejects === undefined ? undefined : { to: await rejectsAt(rejects, writing.mode), most: maxRejects },
    };
    let delivery = new Delivery(flows, settings);
    const write = (): Promise<void> => delivery.write();
    const beginAgain = async (): Promise<void> => {
      await delivery.close();
      delivery = new Delivery(flows, settings);
      await delivery.connect();
    };
    try {
      await delivery.connect();
      if (dryRun) return await delivery.plan();
      const identity = await input.endpoint.use(async ({ connection }) => connection.identity);
      if (datasets) await inSnapshot(input, write);
      else if (!mayGuess(from, options) || !delivery.takesGuessFrom(identity)) await write();
      else await withGuess(input, { signal, onProgress }, write, beginAgain);
      await delivery.prepare();
      return await delivery.commit();
    } finally {
      await delivery.close();
    }
  });
}
