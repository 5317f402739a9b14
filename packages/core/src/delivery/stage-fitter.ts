import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import type { Stage } from '../contracts/driver.ts';
import { type BatchFitter, batchFitterFor, pairFields } from '../conversion/fit-batch.ts';
import { type Field, namesOf } from '../field.ts';

/** Converts rows to a stage's fields, by way of any that the caller declared, and has the stage widen where it may. */
export class StageFitter {
  readonly #stage: Stage;
  readonly #toDeclared: BatchFitter | undefined;
  /** The fields of the rows that `toStage` takes. */
  readonly #incoming: readonly Field[];
  #toStage: BatchFitter;

  constructor(stage: Stage, fields: readonly Field[], declared: readonly Field[] | undefined) {
    this.#stage = stage;
    this.#toDeclared = declared && batchFitterFor(fields, declared);
    this.#incoming = declared ?? fields;
    this.#toStage = batchFitterFor(this.#incoming, stage.fields);
  }

  /** The type as which a field of the rows is stored. */
  typeOf(name: string): Field['type'] | undefined {
    const { fields } = this.#stage;
    return fields[pairFields(this.#incoming, fields).indexOf(namesOf(this.#incoming).indexOf(name))]?.type;
  }

  fit(batch: Batch): { fitted: Batch; misfits: BadCell[] } {
    const stage = this.#stage;
    const undeclared: BadCell[] = [];
    const declared = this.#toDeclared?.(batch, undeclared) ?? batch;
    for (;;) {
      const unconverted: BadCell[] = [];
      const fitted = this.#toStage(declared, unconverted);
      const misfits = unconverted.concat(stage.check?.(fitted) ?? []);
      if (!misfits.some((cell) => stage.widen?.(cell))) return { fitted, misfits: undeclared.concat(misfits) };
      this.#toStage = batchFitterFor(this.#incoming, stage.fields);
    }
  }
}
