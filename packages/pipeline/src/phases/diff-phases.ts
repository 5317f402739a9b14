import {
  Batch,
  distinctNames,
  type Field,
  listNames,
  namesOf,
  quote,
  RunError,
  type SourceStream,
  traceRow,
  ValueColumn,
} from '@decant/core';
import { type Diff, type DiffOptions, diff } from '@decant/quality';
import { sourceOfTable } from '../graph/source-of-table.ts';
import type { Table } from '../graph/table.ts';
import { tableOf } from '../graph/table-of-source.ts';
import { sourceOfFiles } from '../sequence/files.ts';
import { readCheckpoints, type StoredCheckpoint } from '../sequence/read-checkpoints.ts';
import { outputAt, phaseRecordIn } from './phase-task.ts';
import { savedTable } from './saved-table.ts';
import { copiedTable, hasSourceCopy } from './source-copy.ts';

/** What one phase changed. */
export interface PhaseDiff extends Diff {
  readonly phase: string;
}

/** The options of `diffPhases`. */
export interface PhaseDiffOptions extends Pick<DiffOptions, 'examples' | 'signal'> {
  /** Only this one. */
  phase?: string;
}

const KEY = 'source row';

/** The table with a first field that says where the source had each row, which is what pairs the rows. */
function keyed(
  table: Table,
  label: string,
  key: string,
  datasets: string[],
  renames?: Map<string, string>,
): SourceStream {
  const renamed = table.fields.map((field) => ({ ...field, name: renames?.get(field.name) ?? field.name }));
  const fields: Field[] = [{ name: key, type: 'string' }, ...renamed];
  async function* batches(): AsyncGenerator<Batch> {
    for await (const { columns, positions, origin } of table.batches) {
      const places = Array.from(positions, (each) => {
        if (each === 0) return 'none';
        const { dataset = '', position } = traceRow(origin, each);
        datasets[0] ??= dataset;
        return dataset === datasets[0] ? String(position) : `${dataset}:${position}`;
      });
      yield new Batch(fields, { columns: [new ValueColumn(places), ...columns], positions, origin });
    }
  }
  return sourceOfTable(async () => ({ fields, batches: batches() }), label);
}

async function inputOf(
  before: StoredCheckpoint | undefined,
  folder: string,
  signal: AbortSignal,
): Promise<Table | undefined> {
  const scope = { signal };
  if (!before) return (await hasSourceCopy(folder)) ? copiedTable(folder, scope) : undefined;
  const file = (await phaseRecordIn(before.records))?.file;
  return file === undefined ? tableOf(sourceOfFiles(before), scope) : savedTable(outputAt(before, file), signal);
}

/** What each phase of the last run in a working folder changed. Rows are paired by their place in the source. */
export async function diffPhases(folder: string, options: PhaseDiffOptions = {}): Promise<PhaseDiff[]> {
  const { phase, examples, signal = new AbortController().signal } = options;
  const checkpoints = await readCheckpoints(folder);
  const diffs: PhaseDiff[] = [];
  for (const [index, checkpoint] of checkpoints.entries()) {
    const { file, headers = {} } = (await phaseRecordIn(checkpoint.records)) ?? {};
    if (file === undefined || (phase ?? checkpoint.name) !== checkpoint.name) continue;
    const before = await inputOf(checkpoints[index - 1], folder, signal);
    if (!before) continue;
    const after = await savedTable(outputAt(checkpoint, file), signal);
    const key = distinctNames([...namesOf(before.fields), ...namesOf(after.fields), KEY]).at(-1) ?? KEY;
    const renames = new Map(Object.entries(headers).map(([declared, header]) => [header, declared]));
    const datasets: string[] = [];
    const sides = [
      keyed(before, `${checkpoint.name}'s input`, key, datasets, renames),
      keyed(after, file, key, datasets),
    ];
    diffs.push({ phase: checkpoint.name, ...(await diff(sides[0], sides[1], { key: [key], examples, signal })) });
  }
  if (diffs.length > 0) return diffs;
  const names = checkpoints.map(({ name }) => name);
  throw new RunError('NOT_FOUND', `It has no finished phase${phase === undefined ? '' : ` ${quote(phase)}`}.`, {
    dataset: folder,
    hint: names.length > 0 ? `It has ${listNames(names)}.` : "Name two datasets, or a pipeline's working folder.",
  });
}
