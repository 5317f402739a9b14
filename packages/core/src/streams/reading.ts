import { abortable } from '../abort.ts';
import { type BadRow, badRowError, type Origin } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import { expandObjects } from '../batch/expand.ts';
import { headOf, type RawBatch } from '../batch/raw-batch.ts';
import type { Partition, Table } from '../contracts/table.ts';
import type { DataError } from '../errors.ts';
import type { Pins } from '../inference/pins.ts';
import { Survey } from '../inference/survey.ts';
import type { Typing } from '../inference/typing.ts';
import type { Control, Progress, ReadOptions } from '../options.ts';
import { ReplayedBatches } from './replayed-batches.ts';

/** What the first look at a table found. */
export interface Findings {
  readonly typing: Typing;
  /** Known only if the table had to be read for its types. */
  readonly rowCount?: number;
  /** The error for the first row that could not be read, so that a copy can stop before it writes anything. */
  readonly firstBadRow?: DataError;
}

/** An open table, read under a source's options. */
export class Reading {
  readonly table: Table;
  readonly #options: ReadOptions;
  readonly #label: string;
  #replayed: ReplayedBatches | undefined;

  constructor(table: Table, options: ReadOptions, label: string) {
    this.table = table;
    this.#options = options;
    this.#label = label;
  }

  async survey(pins: Pins, control: Control): Promise<Findings> {
    const { nulls, select, expand } = this.#options;
    const declared = this.table.fields?.map((field) =>
      expand && field.type === 'json' ? { name: field.name } : field,
    );
    const survey = new Survey({ pins, declared, nulls, select });
    if (survey.isComplete && !(expand && select)) return { typing: survey.conclude() };
    if (this.table.isOneShot) this.#replayed = new ReplayedBatches(() => this.table.batches());
    let rowCount = 0;
    let firstBad: [Origin, BadRow] | undefined;
    for await (const raw of this.#rawBatches('scanning', control)) {
      survey.observe(raw);
      rowCount += raw.positions.length;
      if (raw.badRows?.length) firstBad ??= [raw.origin, raw.badRows[0]];
    }
    const typing = survey.conclude(this.table.facts?.dialect?.delimiter);
    return { typing, rowCount, firstBadRow: firstBad && badRowError(...firstBad) };
  }

  async *batches({ typing, rowCount }: Findings, control: Control, partition?: Partition): AsyncGenerator<Batch> {
    for await (const raw of this.#rawBatches('reading', control, partition, rowCount)) yield typing.apply(raw);
  }

  async close(): Promise<void> {
    this.#replayed?.close();
    await this.table.close?.();
  }

  async *#rawBatches(
    phase: Progress['phase'],
    control: Control,
    partition?: Partition,
    total?: number,
  ): AsyncGenerator<RawBatch> {
    const { limit = Number.POSITIVE_INFINITY, expand } = this.#options;
    let rows = 0;
    for await (const whole of abortable(this.#replayed?.batches() ?? this.table.batches(partition), control.signal)) {
      const raw = headOf(whole, limit - rows);
      rows += raw.positions.length;
      const fraction = total ? rows / total : this.table.fractionRead?.();
      control.onProgress?.({ phase, dataset: this.#label, rows, fraction });
      const origin = { ...raw.origin, dataset: raw.origin.dataset ?? this.#label };
      const flat = expand ? expandObjects(raw) : raw;
      // In a `Batch` the names are a getter, which a spread leaves behind.
      yield { ...flat, names: flat.names, origin };
      if (rows >= limit) return;
    }
  }
}
