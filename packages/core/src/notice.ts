/** Something that Decant decided or left out, which a careful user would want to know. */
export interface Notice {
  /** Stable, such as `TITLE_SKIPPED` or `KEPT_AS_TEXT`. */
  readonly code: string;
  readonly message: string;
  /** The field that it is about, if any. */
  readonly field?: string;
  /** The first few lines (or rows) concerned. */
  readonly lines?: readonly number[];
}

export type Notify = (notice: Notice) => void;

/** Collects notices. A source that is read twice reports the same things twice, so repeats are dropped. */
export class NoticeBoard {
  readonly #byMessage = new Map<string, Notice>();

  readonly notify: Notify = (notice) => {
    this.#byMessage.set(notice.message, notice);
  };

  get notices(): Notice[] {
    return [...this.#byMessage.values()];
  }
}

export const EXAMPLE_COUNT = 5;

/** Counts occurrences, and keeps the positions of the first few. */
export class Sightings {
  count = 0;
  readonly positions: number[] = [];

  add(position: number): void {
    if (this.count++ < EXAMPLE_COUNT) this.positions.push(position);
  }

  get occurrences(): Occurrences {
    return { count: this.count, lines: [...this.positions] };
  }

  /** Takes in the sightings of a later part of the input. */
  merge(other: Pick<Sightings, 'count' | 'positions'>): void {
    this.positions.push(...other.positions.slice(0, EXAMPLE_COUNT - this.positions.length));
    this.count += other.count;
  }

  describe(unit = 'line'): string {
    return whereIs(this.occurrences, unit);
  }
}

/** A count, and the lines (or rows) of the first few. */
export interface Occurrences {
  readonly count: number;
  readonly lines: readonly number[];
}

/** `line 3`, `lines 3, 8 and 40 more`. */
export function whereIs({ count, lines }: Occurrences, unit: string): string {
  const more = count > lines.length ? ` and ${count - lines.length} more` : '';
  return `${unit}${count === 1 ? '' : 's'} ${lines.join(', ')}${more}`;
}
