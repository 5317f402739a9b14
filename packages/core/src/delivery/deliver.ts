import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import type { SharedStage } from '../contracts/parts.ts';
import { DataError, quote, RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import { type Notice, NoticeBoard } from '../notice.ts';
import type { Control } from '../options.ts';
import { REJECT_FIELDS, rejectRows, stopAtBadRow } from '../steps/rejects.ts';
import { runSteps, type Step, type StepRun, startSteps } from '../steps/step.ts';
import type { SourceStream } from '../streams/source-stream.ts';
import { CommitGroup } from './commit-group.ts';
import { type Destination, Load, type LoadContext, type LoadPlan } from './load.ts';
import { checkOverlap } from './overlap.ts';
import { StagingOrder } from './staging-order.ts';

/** One source, through steps, into targets. */
export interface Flow {
  readonly source: SourceStream;
  readonly steps?: readonly Step[];
  readonly targets: readonly Destination[];
  /** With `deleteMissing`: all the keys that the source has, given the names of the targets' key fields. */
  readonly keys?: (names: readonly string[]) => AsyncIterable<Batch>;
  /** The sources that its own draws on, once that is initialized. */
  readonly upstream?: () => readonly SourceStream[];
  /**
   * Has other processes read the source, give it these fields and write it to the one target. It gives batches with no
   * columns, which say where each written row came from and which rows were bad.
   */
  readonly writeElsewhere?: (stage: SharedStage, fields: readonly Field[]) => AsyncIterable<Batch>;
}

export interface DeliveryOptions extends Control {
  /** Where bad rows go. Without it, the first one stops the delivery. */
  readonly rejects?: Destination;
  readonly maxRejects?: number;
  /** In place of `rejects`: sees each batch just before it is written, with all its bad rows. */
  readonly screen?: Step;
  /** Connects and plans, but writes nothing. */
  readonly dryRun?: boolean;
  /** The steps do nothing but rename, so a flow may begin on a guess at its fields, and be run again if that is wrong. */
  readonly mayGuess?: boolean;
  /** Runs the flows at the same time. It is called with the first error, and must then fire `signal`. */
  readonly sideBySide?: (error: unknown) => void;
  /** Called when every target has accepted its mode, before anything is read. */
  readonly onConnected?: () => void;
  /** Called after the last row is read and before anything is prepared. */
  readonly onRead?: () => Promise<void>;
  /** Called when every target is prepared. If it rejects, none commits. */
  readonly onPrepared?: () => Promise<void>;
}

export interface RowCounts {
  /** Always `rowsWritten + rowsRejected`. */
  readonly rowsRead: number;
  readonly rowsWritten: number;
  readonly rowsRejected: number;
}

export interface FlowResult extends RowCounts {
  readonly source: string;
  readonly targets: readonly string[];
  readonly fields: readonly Field[];
  /** In a dry run. */
  readonly plans?: readonly LoadPlan[];
}

export interface DeliveryResult extends RowCounts {
  readonly datasets: readonly FlowResult[];
  readonly notices: readonly Notice[];
}

type Guessed = Awaited<ReturnType<SourceStream['guess']>>;

const WRONG_GUESS = new Error('The first rows did not show the types of all.');

/** A row that one target can't hold goes to none of them. */
async function writeToAll(batch: Batch, loads: readonly Load[], onBadRows: StepRun): Promise<number> {
  const badCells: BadCell[] = [];
  let fitted = loads.map((load) => load.fit(batch, badCells));
  const good = await onBadRows.process(batch.reject(badCells));
  if (badCells.length > 0) fitted = loads.map((load) => load.fit(good, []));
  // Every write must have settled before anything is aborted.
  const outcomes = await Promise.allSettled(loads.map((load, index) => load.write(fitted[index])));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return good.length;
}

async function countWritten(batch: Batch, [load]: readonly Load[], onBadRows: StepRun): Promise<number> {
  load.count(await onBadRows.process(batch));
  return batch.length;
}

/** A value that a target refuses may be text after all, and a field that isn't there may still come. */
function mayComeOfGuess(error: unknown): boolean {
  return error instanceof DataError || (error instanceof RunError && error.code === 'UNKNOWN_FIELD');
}

async function guessFor({ source }: Flow, loads: readonly Load[], options: DeliveryOptions): Promise<Guessed> {
  if (!options.mayGuess) return undefined;
  const identity = await source.endpoint.use(async ({ connection }) => connection.identity);
  if (!loads.every((load) => load.takesGuess && load.identity !== identity)) return undefined;
  return source.guess({ signal: options.signal, onProgress: options.onProgress });
}

async function runFlow(
  flow: Flow,
  loads: readonly Load[],
  rejects: Step | undefined,
  options: DeliveryOptions,
  stagings: StagingOrder,
  guess: Guessed,
): Promise<FlowResult> {
  const { source, steps = [] } = flow;
  const control = { signal: options.signal, onProgress: options.onProgress };
  await source.initialize(control);
  for (const each of flow.upstream?.() ?? [source]) await checkOverlap(each, loads);
  const runs = startSteps(steps, source.fields, source, options.signal);
  const fields = runs.at(-1)?.fields ?? source.fields;
  const names = { source: (await source.names()).label, targets: loads.map(({ label }) => label), fields };
  const counts = { rowsRead: 0, rowsWritten: 0, rowsRejected: 0 };
  if (options.dryRun) {
    const plans: LoadPlan[] = [];
    for (const load of loads) plans.push(await load.plan(fields));
    await source.release();
    return { ...names, ...counts, plans };
  }

  for (const load of loads) await stagings.inTurn(load, () => load.stage(fields, source.facts.metadata));
  const onBadRows = (rejects ?? stopAtBadRow()).start(fields);
  // A step may end the flow before a bad row is reached, so only a flow without one can be stopped in advance.
  const badRows = rejects || runs.some((run) => run.isDone !== undefined) ? 'keep' : 'throw';
  const elsewhere = flow.writeElsewhere?.(await loads[0].share(), fields);
  for await (const batch of elsewhere ?? runSteps(source.batches({ ...control, badRows }), runs)) {
    counts.rowsRead += batch.length + batch.badRows.length;
    counts.rowsWritten += await (elsewhere ? countWritten : writeToAll)(batch, loads, onBadRows);
    if (loads.every((load) => load.isAbandoned)) break;
  }
  if (guess?.isWrong) throw WRONG_GUESS;
  // Their sizes are known only now.
  if (guess) names.fields = startSteps(steps, source.fields).at(-1)?.fields ?? source.fields;
  for (const load of flow.keys ? loads : []) {
    const keyNames = load.fields.filter(({ primaryKey }) => primaryKey).map(({ name }) => name);
    for await (const keys of flow.keys?.(keyNames) ?? []) await load.retain(keys);
  }
  for (const load of loads) load.checkNotEmptying();
  return { ...names, ...counts, rowsRejected: counts.rowsRead - counts.rowsWritten };
}

async function runAll(
  runs: readonly (() => Promise<FlowResult>)[],
  sideBySide: DeliveryOptions['sideBySide'],
): Promise<FlowResult[]> {
  if (sideBySide) {
    const running = runs.map((run) => run());
    await Promise.all(running.map((flow) => flow.catch(sideBySide)));
    return Promise.all(running);
  }
  const results: FlowResult[] = [];
  for (const run of runs) results.push(await run());
  return results;
}

/** A field that stayed text in the source may still have been converted, by what its targets know. */
function noticesOf(source: SourceStream, fields: readonly Field[], loads: readonly Load[]): Notice[] {
  return source.notices.flatMap((notice) => {
    const { name = '' } =
      fields.length === source.fields.length
        ? (fields[source.fields.findIndex((each) => each.name === notice.field)] ?? {})
        : {};
    if (notice.code !== 'KEPT_AS_TEXT' || !name) return [notice];
    const converted = loads.flatMap((load) => {
      const type = load.typeOf(name) ?? 'string';
      const message = `${quote(name)} doesn't settle its own type, so it is read as ${load.label} has it: a ${type}, spelt as in earlier loads.`;
      return type === 'string' ? [] : [{ ...notice, code: 'TYPED_BY_TARGET', message }];
    });
    return converted.length === loads.length ? converted : [notice, ...converted];
  });
}

/**
 * Runs the flows, then prepares every target, and only then commits any. After an error or an abort, every
 * target is as it was, unless the error is a `PartialCommitError`, which says which ones landed.
 */
export function deliver(flows: readonly Flow[], options: DeliveryOptions = {}): Promise<DeliveryResult> {
  return attempt(flows, options).catch((error) => {
    if (error !== WRONG_GUESS) throw error;
    return attempt(flows, { ...options, mayGuess: false });
  });
}

async function attempt(flows: readonly Flow[], options: DeliveryOptions): Promise<DeliveryResult> {
  const board = new NoticeBoard();
  const context: LoadContext = { group: new CommitGroup(), notify: board.notify, signal: options.signal };
  const connected: Load[] = [];
  const connect = async (to: Destination, sourceName?: string): Promise<Load> => {
    connected.push(await Load.connect(to, sourceName, context));
    return connected[connected.length - 1];
  };
  try {
    const loads: Load[][] = flows.map(() => []);
    for (const [index, { source, targets }] of flows.entries()) {
      for (const to of targets) loads[index].push(await connect(to, (await source.names()).name));
    }
    // Staged first, so that it commits first: no load lands without the record of what it left out.
    const rejectsLoad = options.rejects && (await connect(options.rejects, 'rejects'));
    if (!options.dryRun) await rejectsLoad?.stage(REJECT_FIELDS);
    const rejects = rejectsLoad ? rejectRows(rejectsLoad, options.maxRejects) : options.screen;

    options.onConnected?.();
    const stagings = new StagingOrder(loads.flat(), options.signal);
    const runs = flows.map((flow, index) => async () => {
      const guess = await guessFor(flow, loads[index], options);
      return runFlow(flow, loads[index], rejects, options, stagings, guess).catch((error) => {
        throw guess && mayComeOfGuess(error) ? WRONG_GUESS : error;
      });
    });
    const datasets = await runAll(runs, options.sideBySide);
    for (const [index, flow] of flows.entries()) {
      const prefix = flows.length > 1 ? `${datasets[index].source}: ` : '';
      for (const notice of noticesOf(flow.source, datasets[index].fields, loads[index]))
        board.notify({ ...notice, message: prefix + notice.message });
    }
    await options.onRead?.();
    const total = (count: keyof RowCounts): number => datasets.reduce((sum, dataset) => sum + dataset[count], 0);
    const counts = {
      rowsRead: total('rowsRead'),
      rowsWritten: total('rowsWritten'),
      rowsRejected: total('rowsRejected'),
    };
    options.onProgress?.({
      phase: 'committing',
      dataset: datasets.at(-1)?.targets.join(', ') ?? '',
      rows: counts.rowsWritten,
    });
    await context.group.prepare(options.signal);
    await options.onPrepared?.();
    await context.group.commit();
    return { ...counts, datasets, notices: board.notices };
  } catch (error) {
    await context.group.abort();
    throw error;
  } finally {
    await Promise.allSettled([
      ...flows.map(({ source }) => source.release()),
      ...connected.map((load) => load.release()),
    ]);
  }
}
