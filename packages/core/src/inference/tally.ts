import { Sightings } from '../notice.ts';
import { quote } from '../wording.ts';

export type TallyState = Pick<Tally, 'count' | 'positions' | 'example'>;

/** Sightings of one sort of value, with the first as an example. */
export class Tally extends Sightings {
  example: string | undefined;

  see(position: number, text: string): void {
    this.example ??= text;
    this.add(position);
  }

  override merge(later: TallyState): void {
    this.example ??= later.example;
    super.merge(later);
  }

  static sum(tallies: readonly Tally[]): Tally {
    const sum = new Tally();
    const seen = tallies.filter((tally) => tally.count > 0).sort((a, b) => a.positions[0] - b.positions[0]);
    for (const position of seen.flatMap((tally) => tally.positions).sort((a, b) => a - b)) sum.add(position);
    sum.count = seen.reduce((count, tally) => count + tally.count, 0);
    sum.example = seen[0]?.example;
    return sum;
  }

  /** `"abc" on line 3`, `"abc" and others on lines 3, 8`. */
  cite(unit: string): string {
    const subject =
      this.example === undefined ? 'values' : `${quote(this.example)}${this.count > 1 ? ' and others' : ''}`;
    return `${subject} on ${this.describe(unit)}`;
  }
}

/** Why a column that looks like numbers or dates has to stay text. */
export interface Obstacle {
  readonly values: Tally;
  /** Completes "It stays text, because …". */
  readonly because: string;
  /** What to give `--type` to overrule it. */
  readonly pins: readonly string[];
  /** The column is plainly not of that type, so no notice is due. */
  readonly expected?: boolean;
}

/** Takes one more cell of a stencil that has been seen. Gives false, and counts nothing, if it must be read in full. */
export type Repeater = (bytes: Uint8Array, start: number, position: number) => boolean;
