import type { Column } from '../batch/column.ts';
import { NULL_BOUND, TextColumn } from '../batch/text-column.ts';
import { isNumeric, isTemporal } from '../field.ts';
import { memoize } from '../memoize.ts';
import { EXAMPLE_COUNT } from '../notice.ts';
import { isNotFinite, readNumber } from '../spelling/numbers.ts';
import { isPlainBoolean, SHAPE, scanNumber, scanTime, scanTimeText, TIME, TIME_TYPES } from '../spelling/plain.ts';
import { Stencils } from '../spelling/stencils.ts';
import { readTime } from '../spelling/times.ts';
import { Decimal, DOUBLE_DIGITS, parseNumeral } from '../values/decimal.ts';
import type { Value } from '../values/value.ts';
import { NumberEvidence, type NumberState } from './number-evidence.ts';
import { skipBooleans, skipNumbers, skipTimes } from './plain-runs.ts';
import { isFormattedAsText, isNumberCell, SheetText } from './sheet-text.ts';
import { type Repeater, Tally, type TallyState } from './tally.ts';
import { TimeEvidence, type TimeState } from './time-evidence.ts';

const KINDS = ['number', 'boolean', ...TIME_TYPES, 'notFinite', 'text', 'nested', 'binary'] as const;
export type Kind = (typeof KINDS)[number];

/** Up to this many odd values, a column is still worth a notice, and so worth examining. */
export const FEW_VALUES = 100;

function isLongFraction(plain: string): boolean {
  return plain.includes('.') && (parseNumeral(plain)?.digits.length ?? 0) > DOUBLE_DIGITS;
}

export interface EvidenceState extends Pick<Evidence, 'isPlain' | 'hasTypedCells' | 'isFormattedAsText' | 'isText'> {
  readonly kinds: Readonly<Record<Kind, TallyState>>;
  readonly markers: ReadonlyMap<string, TallyState>;
  readonly numbers: NumberState;
  readonly times: TimeState;
  readonly misfits: number;
}

/** How to count a cell of a stencil that has been seen. A marker needs no repeater. */
interface Repeat {
  readonly tally: Tally;
  readonly repeater?: Repeater;
}

/** Everything that the cells of one column have shown about its type. */
export class Evidence {
  readonly kinds = Object.fromEntries(KINDS.map((kind) => [kind, new Tally()])) as Record<Kind, Tally>;
  readonly markers = new Map<string, Tally>();
  readonly numbers = new NumberEvidence();
  readonly times = new TimeEvidence();
  /** Every cell of text is in the plain form of its kind. */
  isPlain = true;
  /** Some cells came with a type of their own, as in JSON. */
  hasTypedCells = false;
  /** Every cell is from a sheet that formats it as text. */
  isFormattedAsText = true;
  readonly #knownMarkers: ReadonlySet<string>;
  readonly #scansBytes: boolean;
  readonly #tireless: boolean;
  readonly #readTime = memoize(readTime);
  #stencils: Stencils<Repeat> | undefined;
  /** The kind of the last plain cell, which the next probably shares. */
  #expected: Kind = 'text';

  /** `tireless` keeps looking after the column has proved to be text, for a column that is pinned to another type. */
  constructor(markers: readonly string[], tireless = false) {
    this.#knownMarkers = new Set(markers);
    this.#tireless = tireless;
    // A marker such as -999 would pass for a value.
    this.#scansBytes = !markers.some((marker) => /\d|^(true|false)$/i.test(marker));
  }

  get valueCount(): number {
    return KINDS.reduce((count, kind) => count + this.kinds[kind].count, 0);
  }

  /** So many cells are text that the rest can change nothing. */
  get isText(): boolean {
    return this.#isTextWith(this.#misfits);
  }

  get #misfits(): number {
    return this.kinds.text.count + this.numbers.codeCount;
  }

  #isTextWith(misfits: number): boolean {
    return misfits > FEW_VALUES && !this.#tireless && misfits * 20 > this.valueCount;
  }

  state(): EvidenceState {
    const { kinds, markers, numbers, times, isPlain, hasTypedCells, isFormattedAsText, isText } = this;
    const flags = { isPlain, hasTypedCells, isFormattedAsText, isText };
    return { ...flags, kinds, markers, numbers: numbers.state(), times: times.state(), misfits: this.#misfits };
  }

  /**
   * Whether merging a later part gives what observing it would. Strings go unexamined once a column is text, so the
   * part must have stopped examining them where one reading would.
   */
  canMerge(later: EvidenceState): boolean {
    if (this.valueCount === 0) return true;
    const { number, boolean, nested, binary } = later.kinds;
    if (this.isText) return !later.hasTypedCells || [number, boolean, nested, binary].every(({ count }) => count === 0);
    return !later.isText && !this.#isTextWith(this.#misfits + later.misfits) && this.numbers.canMerge(later.numbers);
  }

  merge(later: EvidenceState): void {
    this.isFormattedAsText &&= later.isFormattedAsText;
    this.hasTypedCells ||= later.hasTypedCells;
    if (this.isText) return;
    this.isPlain &&= later.isPlain;
    for (const kind of KINDS) this.kinds[kind].merge(later.kinds[kind]);
    for (const [marker, seen] of later.markers) this.#sightingsOf(marker).merge(seen);
    this.numbers.merge(later.numbers);
    this.times.merge(later.times);
  }

  #sightingsOf(marker: string): Tally {
    const seen = this.markers.get(marker) ?? new Tally();
    this.markers.set(marker, seen);
    return seen;
  }

  observe(column: Column, positions: ArrayLike<number>): void {
    this.isFormattedAsText &&= isFormattedAsText(column);
    if (!(column instanceof TextColumn)) this.#observeValues(column.values(), positions);
    else if (column.type === 'untyped' || column.type === 'string' || isNumeric(column.type)) {
      this.#observeText(column, positions);
    } else if (column.type === 'json') this.#observeAll(column, positions, 'nested');
    else if (column.type === 'boolean' || column.type === 'binary') this.#observeAll(column, positions, column.type);
    else this.#observeValues(column.values(), positions);
  }

  #observeAll(column: TextColumn, positions: ArrayLike<number>, kind: Kind): void {
    this.hasTypedCells = true;
    for (let row = 0, at = column.first; row < column.length; row++, at += column.step) {
      if (column.bounds[at] !== NULL_BOUND) this.kinds[kind].add(positions[row]);
    }
  }

  #observeText(column: TextColumn, positions: ArrayLike<number>): void {
    this.hasTypedCells ||= column.type !== 'untyped';
    for (let row = 0; row < column.length; row++) {
      if (column.holdsStrings && this.isText) return;
      row = this.#skipPlainRun(column, row, positions);
      const at = column.first + row * column.step;
      if (row === column.length || column.bounds[at] === NULL_BOUND) continue;
      if (column.type === 'string') this.#observeString(column.textAt(row) ?? '', positions[row]);
      else if (column.type !== 'untyped' || isNumberCell(column, row))
        this.#observeCell(column, at, positions[row], true);
      else if (!this.#repeats(column, at, positions[row])) this.#observeCell(column, at, positions[row], false);
    }
  }

  /** Takes a cell if one of its stencil has shown how. */
  #repeats({ text: { bytes }, bounds }: TextColumn, at: number, position: number): boolean {
    const repeat = this.#stencils?.find(bytes, bounds[at], bounds[at + 1]);
    if (!repeat || repeat.repeater?.(bytes, bounds[at], position) === false) return false;
    repeat.tally.add(position);
    return true;
  }

  /** Takes cells in bulk for as long as they are plain and of the expected kind. Gives the row that ended the run. */
  #skipPlainRun(column: TextColumn, from: number, positions: ArrayLike<number>): number {
    const kind = this.#expected;
    if (kind === 'text' || this.kinds[kind].count < EXAMPLE_COUNT) return from;
    if (column.type === 'untyped' && !this.#scansBytes) return from;
    if (isTemporal(kind)) return skipTimes(this, column, from, kind);
    if (column.type === 'string') return from;
    return kind === 'number' ? skipNumbers(this, column, from, positions) : skipBooleans(this, column, from);
  }

  #observeCell(column: TextColumn, at: number, position: number, isTyped: boolean): void {
    const [start, end] = [column.bounds[at], column.bounds[at + 1]];
    if (start === end) return;
    const text = column.text.slice(start, end);
    // A sheet may use a number, such as -999, as a marker.
    const certain = isTyped && (column.type !== 'untyped' || this.#scansBytes || !this.#knownMarkers.has(text));
    const kind = this.#scansBytes || certain ? this.#observePlain(column, start, end, position, certain) : undefined;
    this.#expected = kind ?? 'text';
    // A sheet's numbers are doubles, and only arithmetic gives a fraction more digits than can be typed.
    if (certain && column.type === 'untyped' && isLongFraction(text)) this.numbers.addDouble(Number(text), position);
    if (kind) this.kinds[kind].see(position, text);
    else if (certain) this.#observeNumeral(text, position);
    else this.#observeSpelling(text.trim(), position, column.text.bytes.subarray(start, end));
  }

  #observePlain(
    { text }: TextColumn,
    start: number,
    end: number,
    position: number,
    certain: boolean,
  ): Kind | undefined {
    const number = scanNumber(text.view, start, end);
    if (number >= 0 && !(number & SHAPE.exponent)) {
      this.numbers.addPlain(number, position, certain);
      const isDouble = certain && text instanceof SheetText && (number >> SHAPE.scaleShift) & SHAPE.scaleMask;
      if (end - start > DOUBLE_DIGITS && !isDouble) this.numbers.checkDouble(text.sliceAscii(start, end));
      return 'number';
    }
    if (isPlainBoolean(text.view, start, end)) return 'boolean';
    const time = scanTime(text.bytes, start, end);
    if (time < 0) return undefined;
    this.times.addPlain(time);
    return TIME_TYPES[time & TIME.kindMask];
  }

  /** Takes the digits of something that its source says is a number. */
  #observeNumeral(plain: string, position: number): void {
    this.kinds.number.see(position, plain);
    this.numbers.addSpelt({ '.': plain, body: '' }, plain, position);
  }

  #observeSpelling(text: string, position: number, cell: Uint8Array): void {
    this.isPlain = false;
    if (text === '') return;
    if (this.#knownMarkers.has(text)) {
      this.#sightingsOf(text).see(position, text);
      this.#learn(cell, () => ({ tally: this.#sightingsOf(text) }));
      return;
    }
    const number = readNumber(text);
    const time = number ? undefined : this.#readTime(text);
    if (number) this.numbers.addSpelt(number, text, position);
    if (time) this.times.addSpelt(time, text, position);
    const kind = number ? 'number' : (time?.type ?? (/^(true|false)$/i.test(text) ? 'boolean' : 'text'));
    this.kinds[kind].see(position, text);
    if (!number && !time) return;
    this.#learn(cell, () => {
      const repeater = number ? this.numbers.repeaterFor(cell, number) : time && this.times.repeaterFor(cell, time);
      return repeater ? { tally: this.kinds[kind], repeater } : null;
    });
  }

  #learn(cell: Uint8Array, repeatOf: () => Repeat | null): void {
    if (!this.#scansBytes) return;
    this.#stencils ??= new Stencils();
    this.#stencils.learn(cell, repeatOf);
  }

  #observeString(text: string, position: number): void {
    const shape = scanTimeText(text);
    const isIsoDate = shape >= 0 && !(shape & TIME.spaced) && (shape & TIME.kindMask) !== TIME.time;
    if (isIsoDate) this.times.addPlain(shape);
    this.#expected = isIsoDate ? TIME_TYPES[shape & TIME.kindMask] : 'text';
    this.kinds[isNotFinite(text) ? 'notFinite' : this.#expected].see(position, text);
  }

  #observeValues(values: readonly Value[], positions: ArrayLike<number>): void {
    const examinesStrings = !this.isText;
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (value === null) continue;
      this.hasTypedCells = true;
      const position = positions[row];
      if (typeof value === 'string') {
        if (examinesStrings) this.#observeString(value, position);
      } else if (typeof value === 'number') {
        this.kinds.number.add(position);
        this.numbers.addDouble(value, position);
      } else if (typeof value === 'boolean') this.kinds.boolean.add(position);
      else if (typeof value === 'bigint' || value instanceof Decimal) this.#observeNumeral(value.toString(), position);
      else this.kinds[value instanceof Uint8Array ? 'binary' : 'nested'].add(position);
    }
  }
}
