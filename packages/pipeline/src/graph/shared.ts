import { type DataRecord, listNames, quote, RunError, type SourceLike } from '@decant/core';

/** Takes the records of an extra output. */
export interface Output {
  add(record: object): void;
}

/** What all the steps of a run share: variables, extra sources and extra outputs. */
export class Shared {
  readonly vars: Map<string, unknown>;
  /** Where each extra source is. A phase's outputs join them when it has ended. */
  readonly locations: Map<string, SourceLike>;
  /** The extra sources that are in memory, for the phase that is running. */
  readonly loaded = new Map<string, readonly DataRecord[]>();
  readonly outputs = new Map<string, Output>();

  constructor(vars: Readonly<Record<string, unknown>> = {}, sources: Readonly<Record<string, SourceLike>> = {}) {
    this.vars = new Map(Object.entries(vars));
    this.locations = new Map(Object.entries(sources));
  }

  source(name: string): readonly DataRecord[] {
    return declared(this.loaded, name, 'source');
  }

  output(name: string): Output {
    return declared(this.outputs, name, 'output');
  }
}

function declared<T>(known: ReadonlyMap<string, T>, name: string, kind: string): T {
  const found = known.get(name);
  if (found) return found;
  const others = known.size > 0 ? ` It has ${listNames([...known.keys()])}.` : '';
  throw new RunError('INVALID_OPTION', `There is no extra ${kind} ${quote(name)}.`, {
    hint: `List it among the ${kind}s of the step's phase.${others}`,
  });
}
