import { type Destination, type Flow, given, inStep, SourceStream, unlessAborted } from '@decant/core';
import { inAnyOrder, oneAfterAnother } from './fan-in.ts';
import { fork } from './fork.ts';
import { labelOfStream } from './label.ts';
import { Meter, type StepStats } from './meter.ts';
import type { Input } from './operator.ts';
import { outflow } from './outflow.ts';
import { printed } from './print-data.ts';
import type { GraphOptions, RunState } from './run-state.ts';
import type { StepScope } from './scope.ts';
import { heldTo, sourceOfTable } from './source-of-table.ts';
import type { Chunk, Edge, Outlet, Table } from './table.ts';
import { type RowsStep, toOperator } from './to-operator.ts';
import { typed } from './typed.ts';

function inputOf(outlets: readonly Outlet[], meter: Meter, scope: StepScope): Input {
  const open = async (outlet: Outlet): Promise<Edge> => {
    const edge = await meter.waiting(outlet);
    return { ...edge, batches: meter.intake<Chunk>(edge.batches) } as Edge;
  };
  const asTheyCome = async (): Promise<Edge> => oneAfterAnother(await Promise.all(outlets.map(open)), scope);
  return {
    count: outlets.length,
    asTheyCome,
    typed: async () => typed(await asTheyCome(), scope),
    async separately() {
      const tables = await Promise.all(outlets.map(async (outlet) => typed(await open(outlet), scope)));
      return tables.length === 1
        ? tables
        : inAnyOrder(tables, scope).map((batches, index) => ({ ...tables[index], batches }));
    },
  };
}

/** Steps that run at the same time. Adding them runs nothing. */
export class Graph {
  readonly flows: Flow[] = [];
  /** The ends that lead to no target. */
  readonly sinks: (() => Promise<void>)[] = [];
  /** What must go well after the last row, and before any target is prepared. */
  readonly beforePrepare: (() => Promise<void>)[] = [];
  readonly #state: RunState;
  readonly #options: GraphOptions;
  readonly #own: StepScope;
  readonly #stats: (() => StepStats)[] = [];
  #firstSource: SourceStream | undefined;

  constructor(state: RunState, options: GraphOptions) {
    this.#state = state;
    this.#options = options;
    this.#own = state.scope('pipeline');
  }

  get stats(): StepStats[] {
    return this.#stats.map((stats) => given({ ...stats(), phase: this.#options.phase }));
  }

  scope(name: string): StepScope {
    return this.#state.scope(name);
  }

  step(step: RowsStep, inputs: readonly Outlet[], ownName?: string): Outlet {
    const operator = toOperator(step);
    if (step instanceof SourceStream) this.#firstSource ??= step;
    const { meter, scope, located } = this.#add(ownName ?? operator.name);
    const { printData = false } = this.#options;
    return async () => {
      try {
        const opening = meter.working(() => operator.open(inputOf(inputs, meter, scope), scope));
        const edge = await unlessAborted(opening, scope.signal);
        const fields = edge.fields?.map(({ name, type }) => `${name} (${type})`).join(', ');
        scope.log.write('debug', `Its fields are ${fields ?? 'settled after its last row'}.`);
        const batches = printData
          ? printed<Chunk>(edge.batches, scope.log, printData === true ? Infinity : printData)
          : edge.batches;
        return { ...edge, batches: outflow({ ...edge, batches } as Edge, meter, scope, located) } as Edge;
      } catch (error) {
        throw located(error);
      }
    };
  }

  /** The same rows for each of several readers. */
  fork(outlet: Outlet, count: number): Outlet[] {
    return fork(outlet, count, this.#own);
  }

  async typed(outlet: Outlet): Promise<Table> {
    return typed(await outlet(), this.#own);
  }

  write(inputs: Outlet | readonly Outlet[], to: Destination, name = labelOfStream(to, 'target')): void {
    const { meter, scope, located } = this.#add(name);
    const input = inputOf([inputs].flat(), meter, scope);
    const { fields } = to.settings;
    const open = async (): Promise<Table> => {
      const edge = await input.asTheyCome();
      const table = fields && !edge.fields ? heldTo(fields, edge, scope) : await typed(edge, scope);
      return { ...table, batches: meter.written(table.batches) };
    };
    const source = sourceOfTable(
      () => meter.working(open).catch((error) => Promise.reject(located(error))),
      name,
      () => this.#datasetName(),
    );
    this.flows.push({ source, targets: [to], upstream: () => [...this.#state.sources] });
  }

  /** Hands the rows to something that is no part of the commit. */
  consume(inputs: readonly Outlet[], name: string, take: (table: Table, signal: AbortSignal) => Promise<void>): void {
    const { meter, scope, located } = this.#add(name);
    const consume = async (): Promise<void> => {
      const table = await meter.working(() => inputOf(inputs, meter, scope).typed());
      await take({ ...table, batches: meter.written(table.batches) }, scope.signal);
    };
    this.sinks.push(() => consume().catch((error) => Promise.reject(located(error))));
  }

  /** Reads rows to their end, for what the steps do on the way. */
  drain(outlet: Outlet): void {
    this.sinks.push(async () => {
      for await (const _ of (await outlet()).batches);
    });
  }

  #add(name: string): { meter: Meter; scope: StepScope; located: (error: unknown) => unknown } {
    const meter = new Meter();
    const scope = this.scope(name);
    this.#stats.push(() => meter.stats(name, scope.faults));
    const located = (error: unknown): unknown => {
      scope.fail(error);
      return this.#state.firstError?.error ?? inStep(error, name);
    };
    return { meter, scope, located };
  }

  async #datasetName(): Promise<string | undefined> {
    const { datasetName } = this.#options;
    if (datasetName) return datasetName();
    return this.#firstSource && (await this.#own.source(this.#firstSource).names()).name;
  }
}
