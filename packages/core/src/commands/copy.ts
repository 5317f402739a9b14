import type { Batch } from '../batch/batch.ts';
import { checkList } from '../check-options.ts';
import { pairFields } from '../conversion/fit-batch.ts';
import { type DeliveryResult, deliver, type Flow } from '../delivery/deliver.ts';
import type { Destination } from '../delivery/load.ts';
import { RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import { type Control, checkChoice, given, type ReadOptions, type WriteOptions } from '../options.ts';
import { renameFields, snakeCaseNames } from '../steps/rename.ts';
import { type Step, startSteps } from '../steps/step.ts';
import { Endpoint, type Link } from '../streams/endpoint.ts';
import { noSuchDataset } from '../streams/find-dataset.ts';
import { type SourceLike, SourceStream, withSource } from '../streams/source-stream.ts';
import { TargetStream } from '../streams/target-stream.ts';
import { rowsSince, startOfWindow } from './incremental.ts';
import { rejectsAt } from './rejects-target.ts';

export type TargetLike = string | URL | TargetStream;

export interface CopyOptions
  extends ReadOptions,
    Control,
    Pick<WriteOptions, 'mode' | 'key' | 'evolve' | 'deleteMissing' | 'allowEmpty'> {
  /** The targets' format. `format` is the source's. */
  to?: string;
  /** The delimiter of new CSV targets. `delimiter` is the source's. */
  toDelimiter?: string;
  /** New names by old. It applies after `select` and before `names`; `key` uses the final names. */
  rename?: Readonly<Record<string, string>>;
  names?: 'snake';
  /** Steps of your own, which run after the built-in ones. */
  steps?: readonly Step[];
  /** A location for the rows that can't be read or written. Without it, the first such row stops the copy. */
  rejects?: string | URL;
  /** With more bad rows than this, nothing is written. */
  maxRejects?: number;
  /** When copying a whole store, only these datasets. */
  only?: readonly string[];
  /** Upserts only the rows in which this field of the source is at or near the greatest value that the target has. */
  incremental?: string;
  /** How far before the target's cursor to start: a duration such as `15m` (default `1h`), or a number (default 1000). */
  overlap?: string | number;
  /** Connects to both ends and gives the plan, but writes nothing. */
  dryRun?: boolean;
}

export type CopyResult = DeliveryResult;

function renamingSteps({ rename, names }: CopyOptions): Step[] {
  checkChoice('names', names, ['snake']);
  return [...(rename ? [renameFields(rename)] : []), ...(names ? [snakeCaseNames()] : [])];
}

/** Everything that the source has for the named fields of a target. */
async function* keysOf(
  input: SourceStream,
  fields: readonly Field[],
  names: readonly string[],
  options: CopyOptions,
): AsyncGenerator<Batch> {
  const renamed = startSteps(renamingSteps(options), fields).at(-1)?.fields ?? fields;
  const keyFields = names.map((name): Field => ({ name, type: 'string' }));
  const indexes = pairFields(renamed, keyFields);
  if (indexes.includes(-1)) {
    throw new RunError('INVALID_OPTION', '--delete-missing with --incremental needs a key that the source itself has.');
  }
  const keys = input.with({ select: indexes.map((index) => fields[index].name) });
  // A row that can't be read has an unknown key, so it stops the copy: its row in the target would be deleted.
  for await (const batch of keys.batches({ signal: options.signal })) {
    yield batch.withColumns(
      indexes.map((index) => renamed[index]),
      batch.columns,
    );
  }
}

async function flowOf(input: SourceStream, targets: readonly Destination[], options: CopyOptions): Promise<Flow> {
  const { incremental: field, overlap, deleteMissing, rename = {}, steps: ownSteps = [] } = options;
  const steps = [...renamingSteps(options), ...ownSteps];
  if (field === undefined) return { source: input, steps, targets };
  const ownRename = Object.hasOwn(rename, field) ? { [field]: rename[field] } : undefined;
  const [inTarget] =
    startSteps(renamingSteps({ ...options, rename: ownRename }), [{ name: field, type: 'string' }]).at(-1)?.fields ??
    [];
  const start = await startOfWindow(targets, (await input.names()).name, inTarget?.name ?? field, overlap);
  const source = input.with({ since: start && { field, ...start } });
  const keys: Flow['keys'] = (names) => keysOf(input, source.fields, names, options);
  return {
    source,
    steps: [rowsSince(field, start), ...steps],
    targets,
    keys: start && deleteMissing ? keys : undefined,
  };
}

function isWholeStore({ connection, dataset }: Link, named: string | undefined): boolean {
  return connection.holdsMany && (named ?? dataset) === undefined;
}

/** The datasets to copy, if both the source and the targets are whole stores. */
async function datasetsToCopy(
  input: SourceStream,
  targets: readonly Destination[],
  only?: readonly string[],
): Promise<string[] | undefined> {
  return input.endpoint.use(async (link) => {
    let isWhole = input.settings.query === undefined && isWholeStore(link, input.settings.dataset);
    for (const { endpoint, settings } of targets) {
      isWhole &&= await endpoint.use(async (to) => isWholeStore(to, settings.dataset));
    }
    if (!isWhole && only)
      throw new RunError('INVALID_OPTION', '--only needs a store, with no #, as the source and as each target.');
    if (!isWhole) return undefined;
    const names = await link.connection.datasetNames();
    const unknown = only?.find((name) => !names.includes(name));
    if (unknown !== undefined || names.length === 0) throw noSuchDataset(link.label, names, unknown);
    return names.filter((name) => only?.includes(name) ?? true);
  });
}

async function destinationOf(to: TargetLike, options: WriteOptions): Promise<Destination> {
  if (!(to instanceof TargetStream)) return { endpoint: Endpoint.at(to, options.format), settings: options };
  const { endpoint, settings } = await to.handOver();
  return { endpoint, settings: { ...options, ...given(settings) } };
}

function checkCombination(options: CopyOptions, targetCount: number): void {
  const { incremental, mode = 'upsert', overlap, maxRejects, rejects, deleteMissing, limit } = options;
  const faults: [boolean, string][] = [
    [targetCount === 0, 'A copy needs at least one target.'],
    [incremental !== undefined && mode !== 'upsert', '--incremental works only with --mode upsert.'],
    [incremental === undefined && overlap !== undefined, '--overlap needs --incremental.'],
    [
      incremental !== undefined && limit !== undefined,
      '--limit would move the cursor past rows that --incremental then never copies.',
    ],
    [rejects === undefined && maxRejects !== undefined, '--max-rejects needs --rejects.'],
    [
      deleteMissing === true && limit !== undefined,
      '--delete-missing with --limit would delete rows that the source still has.',
    ],
    [
      deleteMissing === true && rejects !== undefined,
      '--delete-missing with --rejects would delete the rows that are rejected.',
    ],
  ];
  const fault = faults.find(([applies]) => applies);
  if (fault) throw new RunError('INVALID_OPTION', fault[1]);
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
  const {
    signal,
    onProgress,
    to: format,
    toDelimiter,
    rename,
    names,
    steps,
    rejects,
    maxRejects,
    only,
    ...rest
  } = options;
  const { incremental, overlap, dryRun, mode: givenMode, key, evolve, deleteMissing, allowEmpty, ...reading } = rest;
  const mode = givenMode ?? (incremental !== undefined || deleteMissing ? 'upsert' : undefined);
  const writing = given({
    mode,
    key,
    evolve,
    deleteMissing,
    allowEmpty,
    format,
    delimiter: toDelimiter,
    expand: reading.expand,
  });
  const locations = [to].flat();
  for (const [name, list] of Object.entries({ key, only, steps })) checkList(name, list);
  checkCombination(options, locations.length);
  const targets = await Promise.all(locations.map((location) => destinationOf(location, writing)));

  return withSource(from, reading, async (input) => {
    const datasets = await datasetsToCopy(input, targets, only);
    const flows: Flow[] = [];
    for (const dataset of datasets ?? [undefined]) {
      flows.push({ ...(await flowOf(input.with({ dataset }), targets, options)), ...means });
    }
    const rejectsTarget = rejects === undefined ? undefined : await rejectsAt(rejects, mode);
    let endSnapshot = datasets && (await input.endpoint.use(async ({ connection }) => connection.snapshot?.()));
    const onRead = async (): Promise<void> => {
      const end = endSnapshot;
      endSnapshot = undefined;
      await end?.();
    };
    // A guess is one reading, which can't be shared, and others may be reading a stream that the caller made.
    const mayGuess =
      !(from instanceof SourceStream) &&
      !datasets &&
      !steps?.length &&
      !dryRun &&
      incremental === undefined &&
      rejects === undefined;
    try {
      return await deliver(flows, { mayGuess, signal, onProgress, rejects: rejectsTarget, maxRejects, dryRun, onRead });
    } finally {
      await onRead();
    }
  });
}
