import type { Field } from '@decant/core';
import { integerRange } from '../columns/misfits.ts';
import type { NativeType, TableSize } from '../contracts.ts';

const MOST_PRECISION = 65;
const MOST_SCALE = 30;
export const MOST_KEY_BYTES = 3072;
export const BYTES_PER_CHARACTER = 4;
/** A row has 65,535 bytes for all its VARCHARs, at their declared lengths. TEXT takes next to none of them. */
const ROW_BYTES = 60_000;

const INTEGER_BYTES: Readonly<Record<string, number>> = { tinyint: 1, smallint: 2, mediumint: 3, int: 4, bigint: 8 };
const SIZE_BYTES: Readonly<Record<string, number>> = { tiny: 255, '': 65_535, medium: 2 ** 24 - 1 };

export const OPAQUE_TYPES = /^(geometry|geomcollection|(multi)?(point|linestring|polygon)|geometrycollection|vector)\b/;

/** The name of a type as `information_schema` spells it, and the numbers in its brackets. */
export function partsOf(type: string): { name: string; first?: number; second?: number } {
  const [, name = '', first, second] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(type) ?? [];
  return {
    name,
    first: first === undefined ? undefined : Number(first),
    second: second === undefined ? undefined : Number(second),
  };
}

const UNESCAPED: Readonly<Record<string, string>> = { "''": "'", '\\\\': '\\', '\\n': '\n', '\\r': '\r', '\\0': '\0' };

/** Of an ENUM or a SET. */
export function membersOf(type: string): string[] {
  const quoted = [...type.matchAll(/'((?:[^']|'')*)'/g)];
  return quoted.map(([, text]) => text.replace(/''|\\[\\nr0]/g, (pair) => UNESCAPED[pair]));
}

/** The most bytes of a TEXT, BLOB or VARBINARY, unless that is more than a row can have anyway. */
export function byteLimitOf(type: string): number | undefined {
  const { name, first } = partsOf(type);
  const size = /^(tiny|medium|)(?:text|blob)$/.exec(name)?.[1];
  return size === undefined ? (name === 'varbinary' ? first : undefined) : SIZE_BYTES[size];
}

export function integerBytesOf(name: string): number | undefined {
  return Object.hasOwn(INTEGER_BYTES, name) ? INTEGER_BYTES[name] : undefined;
}

export function nativeType(type: string): NativeType {
  const { name, first, second } = partsOf(type);
  const size = integerBytesOf(name);
  if (size !== undefined) {
    const range = integerRange(size, !type.includes('unsigned'));
    // This is what BOOLEAN stands for, but it takes any small number.
    return name === 'tinyint' && first === 1
      ? { type: 'boolean', range, alsoHolds: ['integer'] }
      : { type: 'integer', range };
  }
  switch (name) {
    case 'bit':
      return first === 1 ? { type: 'boolean' } : { type: 'integer', range: [0n, (1n << BigInt(first ?? 64)) - 1n] };
    case 'year':
      return { type: 'integer', range: [0n, 2155n] };
    case 'decimal':
      return { type: 'decimal', precision: first, scale: second };
    case 'float':
    case 'double':
      return { type: 'float', isSingle: name === 'float' };
    case 'date':
    case 'json':
      return { type: name };
    case 'time':
    case 'datetime':
    case 'timestamp':
      return { type: name, scale: first ?? 0 };
    case 'char':
    case 'varchar':
      return { type: 'string', maxLength: first };
    default:
      return { type: /blob|binary/.test(name) || OPAQUE_TYPES.test(name) ? 'binary' : 'string' };
  }
}

export function typesFor(field: Field, size: TableSize): string[] {
  const { type, primaryKey, inferred, precision, scale = 0, maxLength, nativeType: own = '' } = field;
  const keyBytes = Math.floor(MOST_KEY_BYTES / Math.max(1, size.keyColumns));
  const mostLength = Math.floor((primaryKey ? keyBytes : ROW_BYTES / size.columns) / BYTES_PER_CHARACTER);
  // Only a column of limited length can be part of a primary key.
  const text = primaryKey ? `varchar(${Math.floor(keyBytes / BYTES_PER_CHARACTER)})` : 'longtext';
  switch (type) {
    case 'string':
      return !inferred && maxLength && maxLength <= mostLength ? [`varchar(${maxLength})`, text] : [text];
    case 'integer':
      return [
        ...(/^(small|medium|big|)int( unsigned)?$/.test(own) ? [own] : []),
        'bigint',
        `decimal(${MOST_PRECISION},0)`,
        text,
      ];
    case 'decimal': {
      const isSized =
        !inferred && precision && precision <= MOST_PRECISION && scale >= 0 && scale <= Math.min(MOST_SCALE, precision);
      return [
        ...(isSized ? [`decimal(${precision},${scale})`] : []),
        'decimal(38,10)',
        `decimal(${MOST_PRECISION},${MOST_SCALE})`,
        text,
      ];
    }
    case 'float':
      return ['double', text];
    case 'boolean':
      return ['tinyint(1)'];
    case 'date':
      return ['date'];
    case 'time':
      return ['time(6)', text];
    // TIMESTAMP ends in 2038, so an instant is a DATETIME in UTC.
    case 'datetime':
    case 'timestamp':
      return ['datetime(6)', text];
    // MySQL's JSON rounds long numbers and sorts keys. Its JSON functions work on text as well.
    case 'json':
      return [text];
    case 'binary':
      return [primaryKey ? `varbinary(${keyBytes})` : 'longblob'];
  }
}
