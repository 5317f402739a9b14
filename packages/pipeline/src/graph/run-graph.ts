import { AsyncLocalStorage } from 'node:async_hooks';
import {
  counted,
  DataError,
  Delivery,
  type DeliveryResult,
  type Notice,
  type SqlMessage,
  sqlChannel,
  stopAtBadRow,
  throwIfAborted,
  unlessAborted,
} from '@decant/core';
import type { Log } from '../log.ts';
import { Graph } from './graph.ts';
import type { StepStats } from './meter.ts';
import { type GraphOptions, RunState } from './run-state.ts';

export interface GraphResult {
  readonly steps: readonly StepStats[];
  readonly notices: readonly Notice[];
}

/** Logs the statements that the work causes, and not those of anything else in the process. */
async function printingSql<T>(log: Log, work: () => Promise<T>): Promise<T> {
  const isOurs = new AsyncLocalStorage<boolean>();
  const print = (message: unknown): void => {
    const { store, sql } = message as SqlMessage;
    if (isOurs.getStore()) log.of(store).write('status', sql);
  };
  sqlChannel.subscribe(print);
  try {
    return await isOurs.run(true, work);
  } finally {
    sqlChannel.unsubscribe(print);
    isOurs.disable();
  }
}

function checkCollected(graph: Graph, { firstCollected }: RunState): void {
  if (!firstCollected) return;
  const { kind: _, message, ...place } = firstCollected;
  const count = graph.stats.reduce((sum, { errors }) => sum + errors, 0);
  const others = count > 1 ? ` That is the first of ${counted(count, 'error')}.` : '';
  throw new DataError('STEP_FAILED', `${message}${others}`, place);
}

async function run(options: GraphOptions, build: (graph: Graph) => void | Promise<void>): Promise<GraphResult> {
  const state = new RunState(options);
  const graph = new Graph(state, options);
  const { signal, fail } = state;
  let sinks: Promise<unknown> = Promise.resolve();
  try {
    throwIfAborted(signal);
    await build(graph);
    const delivery = new Delivery(graph.flows, { signal, screen: stopAtBadRow(false) });
    let delivered: DeliveryResult;
    try {
      await delivery.connect();
      // Not before, so that a target that refuses its mode does so before any step has run.
      sinks = Promise.all(graph.sinks.map((sink) => sink().catch(fail)));
      await delivery.writeSideBySide(fail);
      await unlessAborted(sinks, signal);
      for (const work of graph.beforePrepare.toReversed()) await unlessAborted(work(), signal);
      throwIfAborted(signal);
      await options.beforeCommit?.();
      checkCollected(graph, state);
      await delivery.prepare();
      await options.onPrepared?.();
      delivered = await delivery.commit();
    } finally {
      await delivery.close();
    }
    for (const work of state.afterCommit) await work();
    const notices = [...[...state.sources].flatMap((source) => source.notices), ...delivered.notices].filter(
      options.tells ?? Boolean,
    );
    for (const { message } of notices) options.log.write('info', `note: ${message}`);
    return { steps: graph.stats, notices };
  } catch (error) {
    fail(error);
    // A sink may have a file of its own to abort.
    await sinks;
    throw state.firstError?.error ?? error;
  } finally {
    await state.close();
  }
}

/** Builds a graph, runs it, prepares every target, and only then commits any. The first error stops every step. */
export function runGraph(options: GraphOptions, build: (graph: Graph) => void | Promise<void>): Promise<GraphResult> {
  return options.printSql ? printingSql(options.log, () => run(options, build)) : run(options, build);
}
