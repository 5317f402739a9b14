import type { Connection } from '../contracts/driver.ts';
import { RunError } from '../errors.ts';
import { listNames } from '../field.ts';
import { quote, shellWord } from '../wording.ts';
import type { Link } from './endpoint.ts';

type Reader = Pick<Connection, 'read'>;

/** A store has several datasets with rows, and none was named. */
export class AmbiguousDatasetError extends RunError {
  override readonly name: string = 'AmbiguousDatasetError';
  /** The names to choose from. */
  readonly datasets: readonly string[];

  constructor(datasets: readonly string[], store: string | undefined, hint: string) {
    super('AMBIGUOUS_DATASET', `It has several datasets: ${listNames(datasets)}.`, { dataset: store, hint });
    this.datasets = datasets;
  }

  override toJSON(): object {
    return { ...super.toJSON(), datasets: this.datasets };
  }
}

async function hasRows(connection: Reader, dataset: string): Promise<boolean> {
  const table = await connection.read({ dataset, limit: 1, notify: () => {} });
  try {
    for await (const batch of table.batches()) if (batch.positions.length > 0) return true;
    return false;
  } finally {
    await table.close?.();
  }
}

/** For `.catch`: a workbook of several sheets, in a folder, has rows. */
function isItselfAStore(error: unknown): true {
  if (error instanceof AmbiguousDatasetError) return true;
  throw error;
}

/** The dataset that a store stands for when none is named: its only one, or its only one with rows. */
async function soleDataset(connection: Reader, names: readonly string[]): Promise<string | undefined> {
  if (names.length === 1) return names[0];
  let sole: string | undefined;
  for (const name of names) {
    if (!(await hasRows(connection, name).catch(isItselfAStore))) continue;
    if (sole !== undefined) return undefined;
    sole = name;
  }
  return sole;
}

export function noSuchDataset(label: string | undefined, names: readonly string[], wanted?: string): RunError {
  if (wanted === undefined || names.length === 0) {
    return new RunError('NOT_FOUND', 'It does not exist, is empty, or has no tables in it.', { dataset: label });
  }
  return new RunError('NOT_FOUND', `There is no dataset ${quote(wanted)}.`, {
    dataset: label,
    hint: `It has ${listNames(names)}.`,
  });
}

/** The name of the dataset to read. A file that is one table needs none. */
export async function findDataset(
  { connection, label }: Link,
  named: string | undefined,
  encoding?: string,
): Promise<string | undefined> {
  if (!connection.holdsMany || (named !== undefined && (await connection.has(named)))) return named;
  const names = await connection.datasetNames();
  if (named !== undefined) throw noSuchDataset(label, names, named);
  return chooseDataset({ read: (request) => connection.read({ ...request, encoding }) }, names, label);
}

/** The sole dataset of a store, or else an error that lists them. */
export async function chooseDataset(connection: Reader, names: readonly string[], label?: string): Promise<string> {
  if (names.length === 0) throw noSuchDataset(label, names);
  const sole = await soleDataset(connection, names);
  if (sole !== undefined) return sole;
  throw new AmbiguousDatasetError(names, label, `Name one, as in ${shellWord(`${label ?? 'FILE'}#${names[0]}`)}.`);
}
