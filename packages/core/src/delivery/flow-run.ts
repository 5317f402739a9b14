import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import { inDataset, RunError } from '../errors.ts';
import { type Field, namesOf } from '../field.ts';
import type { Notice } from '../notice.ts';
import type { Control } from '../options.ts';
import { stopAtBadRow } from '../steps/rejects.ts';
import { runSteps, type Step, type StepRun } from '../steps/step.ts';
import { textOf } from '../values/text.ts';
import { quote } from '../wording.ts';
import type { Flow, FlowResult } from './flow.ts';
import type { Load, LoadPlan } from './load.ts';
import { checkOverlap } from './overlap.ts';
import type { StagingOrder } from './staging-order.ts';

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

/** One flow, from its source to the stages of its targets. */
export class FlowRun {
  readonly loads: readonly Load[];
  readonly #flow: Flow;
  readonly #control: Control;
  /** Those that have started and been given no rows yet. Once they have, they close themselves. */
  #idleSteps: StepRun[] = [];
  #label = '';
  #fields: readonly Field[] = [];
  #rowsRead = 0;
  #rowsWritten = 0;
  #isPassedOver = false;
  #plans: LoadPlan[] | undefined;

  constructor(flow: Flow, loads: readonly Load[], control: Control) {
    this.#flow = flow;
    this.loads = loads;
    this.#control = control;
  }

  get result(): FlowResult {
    const { since } = this.#flow.source.settings;
    return {
      source: this.#label,
      targets: this.#isPassedOver ? [] : this.loads.map(({ label }) => label),
      fields: this.#fields,
      ...(since && { since: { field: since.field, value: textOf(since.value) } }),
      rowsRead: this.#rowsRead,
      rowsWritten: this.#rowsWritten,
      rowsRejected: this.#rowsRead - this.#rowsWritten,
      ...(this.#plans && { plans: this.#plans }),
    };
  }

  /** The source's. A field that stayed text there may still have been converted, by what its targets know. */
  get notices(): Notice[] {
    const { source } = this.#flow;
    const names = this.#fields.length === source.fields.length ? namesOf(this.#fields) : [];
    return source.notices.flatMap((notice) => {
      const name = names[source.fields.findIndex((field) => field.name === notice.field)];
      if (notice.code !== 'KEPT_AS_TEXT' || !name) return [notice];
      const converted = this.loads.flatMap((load) => {
        const type = load.typeOf(name) ?? 'string';
        const message = `${quote(name)} doesn't settle its own type, so it is read as ${load.label} has it: a ${type}, spelt as in earlier loads.`;
        return type === 'string' ? [] : [{ ...notice, code: 'TYPED_BY_TARGET', message }];
      });
      return converted.length === this.loads.length ? converted : [notice, ...converted];
    });
  }

  async plan(): Promise<void> {
    await this.#start();
    if (this.#isPassedOver) return;
    this.#plans = [];
    for (const load of this.loads) this.#plans.push(await load.plan(this.#fields));
    await this.#flow.source.release();
  }

  /** `screen` sees each batch with its bad rows. Without it, the first of those is an error. */
  async write(order: StagingOrder, screen: Step | undefined): Promise<void> {
    const { loads } = this;
    const { source, writeElsewhere } = this.#flow;
    await this.#start();
    if (this.#isPassedOver) {
      // The flows after it wait for its turn to pass.
      for (const load of loads) await order.inTurn(load, async () => {});
      return;
    }
    const sourceFields = source.fields;
    for (const load of loads) await order.inTurn(load, () => load.stage(this.#fields, source.facts.metadata));
    const onBadRows = (screen ?? stopAtBadRow()).start(this.#fields);
    const elsewhere = writeElsewhere?.(await loads[0].share(), this.#fields);
    for await (const batch of elsewhere ?? this.#batches(screen !== undefined)) {
      this.#rowsRead += batch.length + batch.badRows.length;
      this.#rowsWritten += await (elsewhere ? countWritten : writeToAll)(batch, loads, onBadRows);
      if (loads.every((load) => load.isAbandoned)) break;
    }
    // After a guess, their sizes are known only now.
    if (source.fields !== sourceFields) this.#startSteps();
    await this.#retainKeys();
    for (const load of loads) load.checkNotEmptying();
  }

  async closeSteps(): Promise<void> {
    await Promise.allSettled(this.#idleSteps.splice(0).map(async (step) => step.close?.()));
  }

  async #start(): Promise<void> {
    const { source, upstream, isOfStore = false } = this.#flow;
    await source.initialize(this.#control);
    for (const each of upstream?.() ?? [source]) await checkOverlap(each, this.loads);
    this.#label = (await source.names()).label;
    this.#isPassedOver = isOfStore && source.fields.length === 0 && this.loads.every((load) => load.needsFields);
    if (this.#isPassedOver) return source.release();
    try {
      this.#startSteps();
    } catch (error) {
      // Among the datasets of a store, it has to say which one lacks a field.
      throw isOfStore && error instanceof RunError ? inDataset(error, this.#label) : error;
    }
  }

  #startSteps(): void {
    const { source, steps = [] } = this.#flow;
    this.#fields = source.fields;
    for (const step of steps) {
      const run = step.start(this.#fields, source, this.#control.signal);
      this.#idleSteps.push(run);
      this.#fields = run.fields;
    }
  }

  #batches(isScreened: boolean): AsyncIterable<Batch> {
    const steps = this.#idleSteps.splice(0);
    // A step may end the flow before a bad row is reached, so only a flow without one can be stopped in advance.
    const badRows = isScreened || steps.some(({ isDone }) => isDone !== undefined) ? 'keep' : 'throw';
    return runSteps(this.#flow.source.batches({ ...this.#control, badRows }), steps);
  }

  async #retainKeys(): Promise<void> {
    const { keys } = this.#flow;
    if (!keys) return;
    for (const load of this.loads) {
      for await (const batch of keys(namesOf(load.fields.filter(({ primaryKey }) => primaryKey))))
        await load.retain(batch);
    }
  }
}
