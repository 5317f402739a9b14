// Most files show their types in their first rows. A copy then needs one reading, which checks every later value
// against the guess before it is written, and the targets can't tell that from two.
import { isDeepStrictEqual } from 'node:util';
import type { Batch } from '../batch/batch.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { DecantError } from '../errors.ts';
import { type Field, namesOf } from '../field.ts';
import type { Typing } from '../inference/typing.ts';
import { DOUBLE_DIGITS } from '../values/decimal.ts';
import type { Findings, FirstReading } from './first-reading.ts';

const ROWS_TO_GUESS_FROM = 20_000;
/** Judging costs as much as a few rows do, which would tell in a very wide table if it were done for each batch. */
const ROWS_BETWEEN_CHECKS = 5000;
const SMALL_SCALE = 6;

/** Without the sizes that every column of a store which takes guesses has room for. */
export function inEssence({ precision, scale = 0, ...field }: Field): Field {
  return { ...field, precision: precision && Math.max(precision, DOUBLE_DIGITS), scale: Math.max(scale, SMALL_SCALE) };
}

function essenceOf({ fields, plainNames }: Typing): unknown {
  return [fields.map(inEssence), plainNames];
}

export class Guess {
  readonly findings: Findings;
  /** Those of the whole table, once the batches have ended. */
  outcome: Findings | undefined;
  /** A value has turned out otherwise, and the batches ended before it. */
  isWrong = false;
  readonly reading: FirstReading;
  #held: RawBatch[];

  private constructor(reading: FirstReading, findings: Findings, held: RawBatch[]) {
    this.reading = reading;
    this.findings = findings;
    this.#held = held;
  }

  /** Nothing if the first rows lack a field that is pinned or `wanted`, which may still come. */
  static async from(reading: FirstReading, wanted: readonly string[] = []): Promise<Guess | undefined> {
    const held = await reading.advance(ROWS_TO_GUESS_FROM);
    try {
      const findings = reading.findings();
      const names = namesOf(findings.typing.fields);
      return wanted.every((name) => names.includes(name)) ? new Guess(reading, findings, held) : undefined;
    } catch (error) {
      if (error instanceof DecantError) return undefined;
      throw error;
    }
  }

  async *batches(): AsyncGenerator<Batch> {
    const { typing } = this.findings;
    const essence = essenceOf(typing);
    while (this.#held.length > 0 && !this.isWrong) {
      for (let raw = this.#held.shift(); raw; raw = this.#held.shift()) yield typing.apply(raw);
      this.#held = await this.reading.advance(ROWS_BETWEEN_CHECKS);
      this.isWrong = !isDeepStrictEqual(essenceOf(this.reading.findings().typing), essence);
    }
    this.#held = [];
    this.outcome = await this.reading.finish();
  }
}
