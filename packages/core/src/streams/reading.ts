import { abortable } from '../abort.ts';
import type { Batch } from '../batch/batch.ts';
import { expandObjects } from '../batch/expand.ts';
import { headOf, type RawBatch } from '../batch/raw-batch.ts';
import type { Partition, Table } from '../contracts/table.ts';
import type { Pins } from '../inference/pins.ts';
import { Survey } from '../inference/survey.ts';
import type { Control, Progress, ReadOptions } from '../options.ts';
import { type Findings, FirstReading } from './first-reading.ts';
import { Guess } from './guess.ts';
import { ReplayedBatches } from './replayed-batches.ts';

/** An open table, read under a source's options. */
export class Reading {
  readonly table: Table;
  /** Equal for two readings only if they are sure to find the same content. */
  readonly basis: object;
  readonly #options: ReadOptions;
  readonly #label: string;
  #replayed: ReplayedBatches | undefined;

  constructor(table: Table, options: ReadOptions, label: string) {
    this.table = table;
    this.basis = table.basis ?? {};
    this.#options = options;
    this.#label = label;
  }

  async survey(pins: Pins, control: Control, mayGuess = false): Promise<Findings & { guess?: Guess }> {
    const { select } = this.#options;
    if (this.table.findings) return this.table.findings;
    const survey = this.newSurvey(pins);
    if (!this.needsValues(survey)) return { typing: survey.conclude() };
    if (this.table.isOneShot) this.#replayed = new ReplayedBatches(() => this.table.batches());
    const first = new FirstReading(
      survey,
      this.#rawBatches(mayGuess ? 'reading' : 'scanning', control),
      this.table.facts?.dialect?.delimiter,
    );
    const guess = mayGuess && !this.table.fields && !this.table.isOneShot ? await Guess.from(first, select) : undefined;
    return guess ? { ...guess.findings, guess } : first.finish();
  }

  newSurvey(pins: Pins): Survey {
    const { nulls, select, expand } = this.#options;
    const declared = this.table.fields?.map((field) =>
      expand && field.type === 'json' ? { name: field.name } : field,
    );
    return new Survey({ pins, declared, nulls, select });
  }

  needsValues(survey: Survey): boolean {
    return !survey.isComplete || Boolean(this.#options.expand && this.#options.select);
  }

  /** Shows a part's rows to a survey, and concludes nothing. Gives the error for the first bad row. */
  async scan(survey: Survey, control: Control, partition?: Partition): Promise<Findings['firstBadRow']> {
    const first = new FirstReading(survey, this.#rawBatches('scanning', control, partition), undefined);
    await first.readOn();
    return first.firstBadRow;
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
