import { type Batch, RecordCollector, RecordSpool } from '@decant/core';
import type { Output } from '../graph/shared.ts';
import type { Table } from '../graph/table.ts';

/** Holds what steps add to an extra output, in flat memory, until its phase has ended. */
export class ExtraOutput implements Output {
  readonly #collector = new RecordCollector();
  readonly #spool = new RecordSpool();

  add(record: object): void {
    if (this.#collector.add(record)) this.#spool.add(this.#collector.flush());
  }

  table(): Table {
    const spool = this.#spool;
    spool.add(this.#collector.flush());
    const typing = spool.conclude();
    async function* batches(): AsyncGenerator<Batch> {
      yield* spool.batches(typing);
    }
    return { fields: typing.fields, batches: batches() };
  }

  close(): void {
    this.#spool.close();
  }
}
