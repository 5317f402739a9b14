import { type JsonValue, parseJson, parsePlain, RunError, type Value } from '@decant/core';
import { type Column, fieldOf, storedTypeOf, typeOf } from '../columns.ts';

/** As the API sends them: every scalar is text. */
export interface WireRow {
  readonly f: readonly WireCell[];
}

interface WireCell {
  readonly v: null | string | WireRow | readonly WireCell[];
}

type Decoder = (value: WireCell['v']) => Value;

function timestampOf(text: string): string {
  const microseconds = BigInt(text);
  const fraction = ((microseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const seconds = new Date(Number((microseconds - fraction) / 1000n)).toISOString().slice(0, 19);
  return `${seconds}${`.${String(fraction).padStart(6, '0')}`.replace(/\.?0*$/, '')}Z`;
}

function presentDecoder(column: Column, isNested: boolean): Decoder {
  if (column.mode === 'REPEATED') {
    const decodeItem = decoderFor({ ...column, mode: 'NULLABLE' }, true);
    return (items) => (items as WireCell[]).map(({ v }) => decodeItem(v) as JsonValue);
  }
  if (typeOf(column) === 'STRUCT') {
    const members = (column.fields ?? []).map((member) => ({ name: member.name, decode: decoderFor(member, true) }));
    return (row) =>
      Object.fromEntries(members.map(({ name, decode }, index) => [name, decode((row as WireRow).f[index].v)]));
  }
  if (Number(column.timestampPrecision) > 6) {
    throw new RunError('UNSUPPORTED', 'Its picoseconds would be cut off.', {
      field: column.name,
      hint: 'Read it with a --query that casts it to STRING.',
    });
  }
  const type = storedTypeOf(column);
  if (type === 'timestamp') return (text) => timestampOf(text as string);
  // JSON has no bytes, so inside a record they stay base64.
  if (type === 'binary' && isNested) return (text) => text as string;
  if (!isNested && fieldOf(column).type === 'json') return (text) => parseJson(text as string);
  return (text) => parsePlain(text as string, type);
}

/** Any other type that a column's note gives is left to the core, which checks each value as it converts it. */
export function decoderFor(column: Column, isNested = false): Decoder {
  const decode = presentDecoder(column, isNested);
  return (value) => (value === null ? null : decode(value));
}
