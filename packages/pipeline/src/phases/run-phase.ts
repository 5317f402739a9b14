import { type DataRecord, isPlainObject, type Notice, namesOf, runSteps, selectFields, withSource } from '@decant/core';
import type { Graph } from '../graph/graph.ts';
import type { Operator } from '../graph/operator.ts';
import { type GraphResult, runGraph } from '../graph/run-graph.ts';
import type { GraphOptions } from '../graph/run-state.ts';
import type { Shared } from '../graph/shared.ts';
import type { Outlet, Table } from '../graph/table.ts';
import { wire } from '../graph/wire.ts';
import type { Columns } from './column.ts';
import { columnsStep } from './columns-step.ts';
import { ExtraOutput } from './extra-output.ts';
import type { Phase } from './phase.ts';
import { presentersFor } from './presenters.ts';

/** Where a phase's rows come from, and where they go. */
export interface PhaseEnds {
  readonly input: Operator | undefined;
  /** None if its rows go only to its own targets. */
  readonly save: ((table: Table, signal: AbortSignal) => Promise<void>) | undefined;
  saveExtra(name: string, table: Table): Promise<void>;
}

export interface PhaseOutcome extends GraphResult {
  /** The input's name for each declared column that it had. */
  readonly headers: Readonly<Record<string, string>>;
}

function frozen<T>(value: T): T {
  if (Array.isArray(value) || isPlainObject(value))
    for (const item of Object.values(Object.freeze(value))) frozen(item);
  return value;
}

async function loadSources(names: readonly string[], shared: Shared, signal: AbortSignal | undefined): Promise<void> {
  for (const [name, location] of shared.locations) {
    if (!names.includes(name)) continue;
    const records: DataRecord[] = [];
    await withSource(location, {}, async (input) => {
      for await (const batch of input.batches({ signal })) for (const record of batch.records()) records.push(record);
    });
    shared.loaded.set(name, frozen(records));
  }
}

/** Without the columns that are not to be saved. */
function saved({ fields, batches, metadata }: Table, columns: Columns): Table {
  const isSaved = (name: string): boolean => !Object.hasOwn(columns, name) || columns[name].options.save !== false;
  const run = selectFields(namesOf(fields).filter(isSaved)).start(fields);
  return { fields: run.fields, batches: runSteps(batches, [run]), metadata };
}

/** Runs one phase as a graph: its input, its columns, its steps, and its output. */
export async function runPhase(
  phase: Phase,
  ends: PhaseEnds,
  options: GraphOptions & { shared: Shared },
): Promise<PhaseOutcome> {
  const { shared } = options;
  const outputs = new Map(phase.options.outputs?.map((name) => [name, new ExtraOutput()]));
  let headers: PhaseOutcome['headers'] = {};
  const build = (graph: Graph): void => {
    let feed: Outlet | undefined = ends.input && graph.step(ends.input, []);
    if (feed && Object.keys(phase.columns).length > 0) {
      const step = columnsStep(phase.columns, (matches) => {
        headers = Object.fromEntries(matches);
      });
      feed = graph.step(step, [feed]);
    }
    const results = wire(graph, phase.layout, feed, ends.save !== undefined);
    // Apart from the targets, so that the good rows can be seen even if errors were collected and those are aborted.
    const { save } = ends;
    if (save) graph.consume(results, 'save', (table, signal) => save(saved(table, phase.columns), signal));
  };
  try {
    for (const [name, output] of outputs) shared.outputs.set(name, output);
    await loadSources(phase.options.sources ?? [], shared, options.signal);
    const beforeCommit = async (): Promise<void> => {
      for (const [name, output] of outputs) await ends.saveExtra(name, output.table());
    };
    // What the source would have made of a column no longer matters once it is declared.
    const tells = ({ code, field = '' }: Notice): boolean =>
      code !== 'KEPT_AS_TEXT' || !Object.values(headers).includes(field);
    const result = await runGraph(
      { ...options, presenters: await presentersFor(phase.columns), beforeCommit, tells },
      build,
    );
    return { ...result, headers };
  } finally {
    for (const output of outputs.values()) output.close();
    shared.outputs.clear();
    shared.loaded.clear();
  }
}
