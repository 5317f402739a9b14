import { Span, SpanWriter } from '../spill/span.ts';
import { withRoom } from '../spill/with-room.ts';

const LENGTH_BYTES = 4;

/** Some bytes for each group. They are copies, so no batch is kept alive for the sake of one of its cells. */
export class GroupBytes {
  /** Each group's bytes follow the room that they have and their length. */
  readonly #all = new SpanWriter();
  readonly #span = new Span();
  /** Zero for a group that has none. */
  #starts = new Int32Array();

  get bytes(): number {
    return this.#all.length;
  }

  has(group: number): boolean {
    return group < this.#starts.length && this.#starts[group] > 0;
  }

  get(group: number): Span {
    const { view } = this.#all;
    const start = this.#starts[group];
    return this.#span.set(view, start, start + view.getInt32(start - LENGTH_BYTES, true));
  }

  set(group: number, content: Span): void {
    const all = this.#all;
    const room = this.has(group) ? all.view.getInt32(this.#starts[group] - 2 * LENGTH_BYTES, true) : -1;
    // Whole words, since that is how bytes are copied; and doubled, so that they move only a few times.
    if (content.length > room) this.#move(group, Math.max((content.length + 3) & ~3, room * 2));
    const end = all.length;
    all.length = this.#starts[group];
    all.view.setInt32(all.length - LENGTH_BYTES, content.length, true);
    all.append(content).length = end;
  }

  #move(group: number, room: number): void {
    const all = this.#all;
    all.reserve(2 * LENGTH_BYTES + room);
    all.view.setInt32(all.length, room, true);
    this.#starts = withRoom(this.#starts, group + 1);
    this.#starts[group] = all.length + 2 * LENGTH_BYTES;
    all.length += 2 * LENGTH_BYTES + room;
  }
}
