import { inDataset, RunError } from '../errors.ts';
import type { Since, WriteOptions } from '../options.ts';
import { type Endpoint, type Link, labelOf } from '../streams/endpoint.ts';

/** A dataset to write, and how. */
export interface Destination {
  readonly endpoint: Endpoint;
  readonly settings: WriteOptions & {
    /** Overrides the dataset that the location names. */
    readonly dataset?: string;
  };
}

export function datasetOf({ settings }: Destination, link: Link, sourceName: string | undefined): string | undefined {
  const named = settings.dataset ?? link.dataset;
  if (!link.connection.holdsMany) return named;
  if ((named ?? sourceName) !== undefined) return named ?? sourceName;
  throw new RunError('INVALID_OPTION', 'The dataset to write has no name.', {
    dataset: link.label,
    hint: `Add one, as in ${link.label}#orders.`,
  });
}

/** The greatest value of a field in a destination; nothing if it has no rows yet. */
export function maximumIn(to: Destination, sourceName: string | undefined, field: string): Promise<Since | undefined> {
  return to.endpoint.use(async (link) => {
    const { connection } = link;
    const dataset = datasetOf(to, link, sourceName);
    try {
      if (dataset === undefined || !connection.maximum) {
        throw new RunError('UNSUPPORTED', 'An incremental copy needs a database as its target.');
      }
      return (await connection.has(dataset)) ? await connection.maximum(dataset, field) : undefined;
    } catch (error) {
      throw inDataset(error, labelOf(link, dataset));
    }
  });
}

/** The refusal of `create` mode. `mayUpsert` is false where advising that mode would only lead to another refusal. */
export function alreadyExists(mayUpsert = true): RunError {
  const hint = mayUpsert ? 'Use --mode append, replace or upsert.' : 'Use --mode append or replace.';
  return new RunError('ALREADY_EXISTS', 'It already exists.', { hint });
}
