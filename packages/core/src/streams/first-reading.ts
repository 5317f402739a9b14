import { type BadRow, badRowError, type Origin } from '../batch/bad-row.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import type { DataError } from '../errors.ts';
import type { Survey } from '../inference/survey.ts';
import type { Typing } from '../inference/typing.ts';

/** What the first look at a table found. */
export interface Findings {
  readonly typing: Typing;
  /** Known only if the table had to be read for its types. */
  readonly rowCount?: number;
  /** The error for the first row that could not be read, so that a copy can stop before it writes anything. */
  readonly firstBadRow?: DataError;
}

/** A few megabytes. */
const MOST_BATCHES_HELD = 16;

/** The reading that decides a table's fields. It can pause, and say what it has found so far. */
export class FirstReading {
  readonly #survey: Survey;
  readonly #batches: AsyncGenerator<RawBatch>;
  readonly #delimiter: string | undefined;
  #rowCount = 0;
  #firstBad: [Origin, BadRow] | undefined;

  constructor(survey: Survey, batches: AsyncGenerator<RawBatch>, delimiter: string | undefined) {
    this.#survey = survey;
    this.#batches = batches;
    this.#delimiter = delimiter;
  }

  /** Reads about this many rows further, and gives them. It gives none once the table has ended. */
  async advance(rows: number): Promise<RawBatch[]> {
    const batches: RawBatch[] = [];
    for (const goal = this.#rowCount + rows; this.#rowCount < goal && batches.length < MOST_BATCHES_HELD; ) {
      const { done, value: raw } = await this.#batches.next();
      if (done) break;
      this.#survey.observe(raw);
      this.#rowCount += raw.positions.length;
      if (raw.badRows?.length) this.#firstBad ??= [raw.origin, raw.badRows[0]];
      batches.push(raw);
    }
    return batches;
  }

  get firstBadRow(): DataError | undefined {
    return this.#firstBad && badRowError(...this.#firstBad);
  }

  findings(): Findings {
    const { firstBadRow } = this;
    return { typing: this.#survey.conclude(this.#delimiter), rowCount: this.#rowCount, firstBadRow };
  }

  async finish(): Promise<Findings> {
    await this.readOn();
    return this.findings();
  }

  async readOn(): Promise<void> {
    try {
      while ((await this.advance(1)).length > 0);
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#batches.return(undefined);
  }
}
