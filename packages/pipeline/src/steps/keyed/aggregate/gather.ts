// Results that need all of a group's values. Those go through a sorter, so a group may be larger than memory.
import { type Column, type Field, LIMITS, rowTooLong, stringifyJson } from '@decant/core';
import { CELL, writeTextCell, writeValueCell } from '../encoding/cells.ts';
import { Keys } from '../encoding/keys.ts';
import { type Cursor, NO_BYTES } from '../spill/entries.ts';
import { LastKey } from '../spill/last-key.ts';
import { Run } from '../spill/run.ts';
import { Sorter } from '../spill/sorter.ts';
import { SpanWriter } from '../spill/span.ts';
import type { Workspace } from '../spill/workspace.ts';
import type { Collector } from './collector.ts';

export type GatherRule = 'countDistinct' | 'set' | 'array' | 'counters';

/** One group's values, as they come from the sorter. */
class Gathered {
  size = 0;
  bytes = 0;
  readonly items: string[] = [];
  readonly counts: number[] = [];

  write(out: SpanWriter, rule: GatherRule): SpanWriter {
    if (rule === 'countDistinct') writeValueCell(out, this.size);
    else writeTextCell(out, CELL.plain, `[${rule === 'counters' ? this.#counters() : this.items}]`);
    return out;
  }

  #counters(): string[] {
    const commonestFirst = [...this.counts.keys()].sort((a, b) => this.counts[b] - this.counts[a]);
    return commonestFirst.map((index) => `[${this.items[index]},${this.counts[index]}]`);
  }
}

export class Gather implements Collector {
  readonly #name: string;
  readonly #rule: GatherRule;
  readonly #space: Workspace;
  readonly #keys: Keys;
  /** From a group and the key of a value to that value as JSON. */
  readonly #sorter: Sorter;
  readonly #key = new SpanWriter();
  readonly #scratch = new SpanWriter();
  #groupCount = 0;
  #nextResult: Cursor | undefined;

  constructor(name: string, from: Field, rule: GatherRule, space: Workspace) {
    this.#name = name;
    this.#rule = rule;
    this.#space = space;
    this.#keys = new Keys([from], [from.name]);
    this.#sorter = new Sorter(space);
  }

  add(column: Column, groups: ArrayLike<number>, groupCount: number): void {
    const values = this.#rule === 'countDistinct' ? undefined : column.values();
    this.#groupCount = groupCount;
    this.#keys.load([column]);
    for (let row = 0; row < groups.length; row++) {
      if (groups[row] < 0) continue;
      const valueKey = this.#keys.at(row);
      if (this.#keys.hasNull) continue;
      const key = this.#key.clear().number(groups[row]);
      const json = this.#scratch.clear();
      if (values) json.text(stringifyJson(values[row]));
      this.#sorter.add(key.append(this.#rule === 'array' ? NO_BYTES : valueKey).span(), json.span());
    }
  }

  async settle(): Promise<void> {
    const results = new Run(this.#space.spool());
    const next = await this.#sorter.sorted();
    const lastKey = new LastKey();
    for (let group = 0, entry = next(); group < this.#groupCount; group++) {
      const gathered = new Gathered();
      for (; entry && entry.key.view.getFloat64(entry.key.start) === group; entry = next()) {
        const isNew = this.#rule === 'array' || lastKey.moveTo(entry.key);
        if (isNew) gathered.size++;
        if (this.#rule !== 'countDistinct') {
          if (isNew) this.#list(gathered, entry.value.bytes());
          gathered.counts[gathered.size - 1]++;
        }
        if (this.#space.tick(entry)) await this.#space.pause();
      }
      results.add(NO_BYTES, gathered.write(this.#scratch.clear(), this.#rule).span());
    }
    this.#sorter.free();
    this.#nextResult = results.cursor();
  }

  write(out: SpanWriter): void {
    const result = this.#nextResult?.();
    if (result) out.append(result.value);
    else new Gathered().write(out, this.#rule);
  }

  #list(gathered: Gathered, json: Buffer): void {
    gathered.bytes += json.length + 1;
    if (gathered.bytes > LIMITS.rowBytes) throw rowTooLong({ field: this.#name }, 'Group by more fields.');
    gathered.items.push(json.toString());
    gathered.counts.push(0);
  }
}
