import { ByteWriter } from '@decant/core';
import { endOfValue, type PlainValues } from '../plain.ts';

export interface Dictionary {
  readonly entries: PlainValues;
  /** The entry that each value is. */
  readonly indexes: Int32Array;
}

/** A dictionary pays only if each entry stands for this many values. */
const LEAST_USES = 4;
/** If nearly all of the first values differ, the rest are not tried. */
const TRIAL = { values: 8192, mostEntries: 7400 };
const MOST_BYTES = 1 << 20;
/** Values that were made to collide would otherwise take time by the square of their number. */
const MOST_PROBES = 64;
const MIXER = 0x9e3779b1 | 0;

function hashOf(view: DataView, start: number, end: number): number {
  let hash = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ view.getInt32(at, true), MIXER);
  for (; at < end; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ view.getUint8(at), MIXER);
  return Math.imul(hash ^ (hash >>> 15), MIXER);
}

/** A byte array's length comes first, so arrays of two lengths differ before either ends. */
function areSame(view: DataView, start: number, end: number, entries: DataView, entry: number): boolean {
  const shift = entry - start;
  let at = start;
  for (; at + 4 <= end; at += 4) if (view.getInt32(at, true) !== entries.getInt32(at + shift, true)) return false;
  for (; at < end; at++) if (view.getUint8(at) !== entries.getUint8(at + shift)) return false;
  return true;
}

/** Nothing, if the values repeat too little. They are compared as bytes, which keeps -0 apart from 0. */
export function dictionaryOf({ bytes, view, count, width }: PlainValues): Dictionary | undefined {
  const mostEntries = Math.floor(count / LEAST_USES);
  if (mostEntries === 0) return undefined;
  const shift = Math.clz32(mostEntries * 2);
  /** Each is an entry's index plus one, or 0. */
  const slots = new Int32Array(2 ** (32 - shift));
  const starts = new Int32Array(mostEntries);
  const indexes = new Int32Array(count);
  const out = new ByteWriter();
  let size = 0;
  for (let index = 0, start = 0; index < count; index++) {
    if (index === TRIAL.values && size > TRIAL.mostEntries) return undefined;
    const end = endOfValue(view, start, width);
    let slot = hashOf(view, start, end) >>> shift;
    for (let probes = 0; slots[slot] !== 0 && !areSame(view, start, end, out.view, starts[slots[slot] - 1]); probes++) {
      if (probes === MOST_PROBES) return undefined;
      slot = (slot + 1) & (slots.length - 1);
    }
    if (slots[slot] === 0) {
      if (size === mostEntries || out.length + end - start > MOST_BYTES) return undefined;
      starts[size] = out.length;
      slots[slot] = ++size;
      out.reserve(end - start);
      for (let at = start; at < end; at++) out.bytes[out.length++] = bytes[at];
    }
    indexes[index] = slots[slot] - 1;
    start = end;
  }
  return { entries: { bytes: out.written(), view: out.view, count: size, width }, indexes };
}
