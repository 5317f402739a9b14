import type { DataRecord, Place } from '@decant/core';
import { locate } from './faults.ts';
import { placeOfTrace, type Trace } from './records.ts';
import type { StepScope } from './scope.ts';
import type { Output } from './shared.ts';
import { traceOf } from './tagged.ts';

/** What a function of yours has of the run. In a step that takes many rows, pass the row that a message is about. */
export interface Context {
  /** Fires at the first error of any step, and at Ctrl-C. Pass it to `fetch` and the like. */
  readonly signal: AbortSignal;
  /** In a row step, where the source has the row. */
  readonly place: Place;
  /** A variable, from `--var`, the `vars` option or an earlier step. */
  get<T = string>(name: string): T | undefined;
  set(name: string, value: unknown): void;
  /** The records of an extra source. They can't be changed. */
  source<Row = DataRecord>(name: string): readonly Readonly<Row>[];
  output(name: string): Output;
  log(message: string): void;
  warn(message: string, row?: object): void;
  /** Records an error and goes on. The run fails when the phase ends. */
  error(message: string, row?: object): void;
  /** Records why a row is left out. In a row step, return what this gives. */
  drop(reason: string, row?: object): null;
}

export class StepContext implements Context {
  /** That of the row at hand. */
  trace: Trace | undefined;
  readonly #scope: StepScope;

  constructor(scope: StepScope, trace?: Trace) {
    this.#scope = scope;
    this.trace = trace;
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  get place(): Place {
    return placeOfTrace(this.trace);
  }

  get<T>(name: string): T | undefined {
    return this.#scope.shared.vars.get(name) as T | undefined;
  }

  set(name: string, value: unknown): void {
    this.#scope.shared.vars.set(name, value);
  }

  source<Row>(name: string): readonly Readonly<Row>[] {
    return this.#scope.shared.source(name) as readonly Row[];
  }

  output(name: string): Output {
    return this.#scope.shared.output(name);
  }

  log(message: string): void {
    this.#scope.log.write('info', message);
  }

  warn(message: string, row?: object): void {
    this.#scope.faults.note('warning', message, this.#placeOf(row));
  }

  error(message: string, row?: object): void {
    const { faults } = this.#scope;
    if (faults.policy === 'stop') throw locate(message, this.#placeOf(row));
    faults.note('error', message, this.#placeOf(row));
  }

  drop(reason: string, row?: object): null {
    this.#scope.faults.note('dropped', reason, this.#placeOf(row));
    return null;
  }

  #placeOf(row: object | undefined): Place {
    return placeOfTrace((row && traceOf(row)) ?? this.trace);
  }
}
