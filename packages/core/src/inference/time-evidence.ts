import type { DateOrder, Field } from '../field.ts';
import { TIME } from '../spelling/plain.ts';
import { TimeTemplate } from '../spelling/templates.ts';
import { inOrder, type SpeltTime } from '../spelling/times.ts';
import { type Obstacle, type Repeater, Tally, type TallyState } from './tally.ts';

const PLAIN_PATTERN = 'plain';

export interface TimeState {
  readonly tallies: readonly TallyState[];
  readonly pattern: string | null | undefined;
  readonly fractionDigits: number;
}

/** What the dates and times of one column have shown so far. */
export class TimeEvidence {
  readonly #only = { dmy: new Tally(), mdy: new Tally() };
  readonly #either = new Tally();
  readonly #shortYears = new Tally();
  /** The pattern of every value, or null once two differ. */
  #pattern: string | null | undefined;
  #fractionDigits = 0;

  /** Takes an ISO value, by its shape. */
  addPlain(shape: number): void {
    const digits = shape >> TIME.fractionShift;
    if (digits > this.#fractionDigits) this.#fractionDigits = digits;
    this.#notePattern(PLAIN_PATTERN);
  }

  addSpelt(time: SpeltTime, text: string, position: number): void {
    this.#tallyOfOrder(Boolean(time.dmy), Boolean(time.mdy), time.dmy === time.mdy)?.see(position, text);
    if (time.shortYear) this.#shortYears.see(position, text);
    const fraction = /\.(\d+)/.exec(time.dmy ?? time.mdy ?? '');
    if (fraction) this.#fractionDigits = Math.max(this.#fractionDigits, fraction[1].length);
    this.#notePattern(time.pattern);
  }

  /** For a cell that `addSpelt` has taken. */
  repeaterFor(cell: Uint8Array, { pattern, dmy, mdy, shortYear }: SpeltTime): Repeater | null {
    const templateIn = (order: DateOrder): TimeTemplate | null =>
      TimeTemplate.of(cell, inOrder(pattern, order), dmy ?? mdy ?? '');
    const dayFirst = templateIn('dmy');
    const monthFirst = pattern.includes('%1') ? templateIn('mdy') : null;
    if (!dayFirst) return null;
    return (bytes, start, position) => {
      const isDmy = dayFirst.read(bytes, start);
      const isMdy = monthFirst ? monthFirst.read(bytes, start) : isDmy;
      const tally = this.#tallyOfOrder(isDmy, isMdy, !monthFirst || dayFirst.hasDayEqualToMonth);
      // A tally's first cell is its example.
      if (!(isDmy || isMdy) || tally?.count === 0) return false;
      tally?.add(position);
      if (shortYear) this.#shortYears.add(position);
      return true;
    };
  }

  #tallyOfOrder(isDmy: boolean, isMdy: boolean, areSame: boolean): Tally | undefined {
    if (isDmy !== isMdy) return isDmy ? this.#only.dmy : this.#only.mdy;
    return areSame ? undefined : this.#either;
  }

  state(): TimeState {
    return { tallies: this.#tallies, pattern: this.#pattern, fractionDigits: this.#fractionDigits };
  }

  merge(later: TimeState): void {
    for (const [index, tally] of this.#tallies.entries()) tally.merge(later.tallies[index]);
    if (later.pattern !== undefined) this.#notePattern(later.pattern);
    this.#fractionDigits = Math.max(this.#fractionDigits, later.fractionDigits);
  }

  get #tallies(): Tally[] {
    return [this.#only.dmy, this.#only.mdy, this.#either, this.#shortYears];
  }

  #notePattern(pattern: string | null): void {
    if (this.#pattern !== pattern) this.#pattern = this.#pattern === undefined ? pattern : null;
  }

  /** The order of day and month that some value can't do without. */
  get order(): DateOrder | undefined {
    const { dmy, mdy } = this.#only;
    return dmy.count + mdy.count === 0 ? undefined : dmy.count >= mdy.count ? 'dmy' : 'mdy';
  }

  obstacleFor(type: string): Obstacle | undefined {
    const { order } = this;
    const bothOrders = [`${type}:dmy`, `${type}:mdy`];
    const contrary = order && this.#only[order === 'dmy' ? 'mdy' : 'dmy'];
    if (contrary?.count)
      return { values: contrary, because: 'it mixes day-first and month-first dates', pins: bothOrders };
    if (!order && this.#either.count > 0) {
      return { values: this.#either, because: 'either the day or the month could come first', pins: bothOrders };
    }
    if (this.#shortYears.count === 0) return undefined;
    return {
      values: this.#shortYears,
      because: 'two-digit years leave the century open, and converting takes them as 1969 to 2068',
      pins: [type],
    };
  }

  traitsOf(type: string): Partial<Field> {
    const { order } = this;
    const ordered = order && this.#pattern && inOrder(this.#pattern, order);
    const known = ordered || this.#pattern;
    const pattern = known && known !== PLAIN_PATTERN && !/%[12]/.test(known) ? known : undefined;
    return {
      ...(type !== 'date' && { scale: this.#fractionDigits }),
      ...((order || pattern) && { spelling: { ...(order && { order }), ...(pattern && { pattern }) } }),
    };
  }
}
