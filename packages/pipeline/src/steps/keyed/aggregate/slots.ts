import { Span, SpanWriter } from '../spill/span.ts';
import { extend } from './collector.ts';

const EMPTY = -1;

/** Some bytes for each group. They are copies, so no batch is kept alive for the sake of one of its cells. */
export class Slots {
  readonly #all = new SpanWriter();
  readonly #starts: number[] = [];
  readonly #lengths: number[] = [];
  readonly #capacities: number[] = [];
  readonly #span = new Span();

  get bytes(): number {
    return this.#all.length;
  }

  has(group: number): boolean {
    return group < this.#starts.length && this.#starts[group] !== EMPTY;
  }

  get(group: number): Span {
    return this.#span.set(this.#all.view, this.#starts[group], this.#starts[group] + this.#lengths[group]);
  }

  set(group: number, content: Span): void {
    const all = this.#all;
    extend(this.#starts, group + 1, EMPTY);
    extend(this.#lengths, group + 1, 0);
    extend(this.#capacities, group + 1, 0);
    if (content.length > this.#capacities[group]) {
      // Whole words, since that is how bytes are copied; and doubled, so that a slot moves only a few times.
      this.#capacities[group] = Math.max((content.length + 3) & ~3, this.#capacities[group] * 2);
      this.#starts[group] = all.length;
      all.reserve(this.#capacities[group]);
      all.length += this.#capacities[group];
    }
    const end = all.length;
    all.length = this.#starts[group];
    all.append(content).length = end;
    this.#lengths[group] = content.length;
  }
}
