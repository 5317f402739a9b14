import type { Batch } from '../batch/batch.ts';
import { pairFields } from '../conversion/fit-batch.ts';
import type { Destination } from '../delivery/destination.ts';
import type { Flow } from '../delivery/flow.ts';
import { RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import { reshaped, reshapedDatasetName, reshapingSteps } from '../steps/reshape.ts';
import type { Link } from '../streams/endpoint.ts';
import { noSuchDataset } from '../streams/find-dataset.ts';
import type { SourceStream } from '../streams/source-stream.ts';
import type { CopyOptions } from './copy-options.ts';
import { rowsSince, startOfWindow } from './incremental.ts';

/** Everything that the source has for the named fields of a target. */
async function* keysOf(
  input: SourceStream,
  fields: readonly Field[],
  names: readonly string[],
  options: CopyOptions,
): AsyncGenerator<Batch> {
  const { fields: renamed, indexes: origins } = reshaped(fields, options);
  const keyFields = names.map((name): Field => ({ name, type: 'string' }));
  const indexes = pairFields(renamed, keyFields);
  if (indexes.includes(-1)) {
    throw new RunError('INVALID_OPTION', '--delete-missing with --incremental needs a key that the source itself has.');
  }
  const keys = input.with({ select: indexes.map((index) => fields[origins[index]].name) });
  // A row that can't be read has an unknown key, so it stops the copy: its row in the target would be deleted.
  for await (const batch of keys.batches({ signal: options.signal })) {
    yield batch.withColumns(
      indexes.map((index) => renamed[index]),
      batch.columns,
    );
  }
}

/** What a copy does for one dataset. */
export async function flowOf(
  input: SourceStream,
  targets: readonly Destination[],
  options: CopyOptions,
): Promise<Flow> {
  const { incremental: field, overlap, deleteMissing, rename = {}, steps: ownSteps = [] } = options;
  const steps = [...reshapingSteps(options), ...ownSteps];
  const name = reshapedDatasetName((await input.names()).name, options);
  if (field === undefined) return { source: input, name, steps, targets };
  const ownRename = Object.hasOwn(rename, field) ? { [field]: rename[field] } : undefined;
  const [inTarget] = reshaped([{ name: field, type: 'string' }], { rename: ownRename, names: options.names }).fields;
  const start = await startOfWindow(targets, name, inTarget.name, overlap);
  const source = input.with({ since: start && { field, ...start } });
  const keys: Flow['keys'] = (names) => keysOf(input, source.fields, names, options);
  return {
    source,
    name,
    steps: [rowsSince(field, start), ...steps],
    targets,
    keys: start && deleteMissing ? keys : undefined,
  };
}

function isWholeStore({ connection, dataset }: Link, named: string | undefined): boolean {
  return connection.holdsMany && (named ?? dataset) === undefined;
}

/** The datasets to copy, if both the source and the targets are whole stores. */
export async function datasetsToCopy(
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
