import { type Column, indexOfField, namesOf, type Step, type Value } from '@decant/core';

/** Watches the values of one field. */
export interface Probe<Result = unknown> {
  /** `position` is the value's line or row in its source. */
  probe(value: Value, position?: number): void;
  /** A faster way to take many values. Without it, each goes to `probe`. */
  probeColumn?(column: Column, positions: ArrayLike<number>): void;
  /** Takes in what another has seen of a later part of the same field. */
  merge(other: this): void;
  /** What it has found so far. */
  result(): Result;
}

/** Probes by the name of the field that they watch. */
export type Probes = Readonly<Record<string, Probe | readonly Probe[]>>;

function feed(probe: Probe, column: Column, positions: ArrayLike<number>): void {
  if (probe.probeColumn) probe.probeColumn(column, positions);
  else for (const [row, value] of column.values().entries()) probe.probe(value, positions[row]);
}

/** A step that shows rows to probes, and passes them on unchanged. */
export function probing(probes: Probes): Step {
  return {
    name: 'probes',
    start(fields) {
      const attached = Object.entries(probes).flatMap(([name, some]) =>
        [some].flat().map((probe) => ({ probe, index: indexOfField(namesOf(fields), name) })),
      );
      return {
        fields,
        process(batch) {
          for (const { probe, index } of attached) feed(probe, batch.columns[index], batch.positions);
          return batch;
        },
      };
    },
  };
}
