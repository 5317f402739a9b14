// From what mysql2 returns to Decant's values.
import { type Column, integerFrom, packText, parseJson, type Value } from '@decant/core';
import type { FieldPacket } from 'mysql2';
import { shortestSingle } from '../columns/cells.ts';
import type { SqlColumn } from '../contracts.ts';
import type { MysqlCell } from './client.ts';
import { nativeType, partsOf } from './types.ts';

type Reader = (cell: NonNullable<MysqlCell>) => Value;

const BINARY_CHARSET = 63;
const UNSIGNED_FLAG = 32;

/** By the numbers of the client protocol. The rest are text or bytes. */
const RESULT_TYPES: Readonly<Record<number, string>> = {
  0: 'decimal',
  1: 'tinyint',
  2: 'smallint',
  3: 'int',
  4: 'float',
  5: 'double',
  6: 'text',
  7: 'timestamp',
  8: 'bigint',
  9: 'mediumint',
  10: 'date',
  11: 'time',
  12: 'datetime',
  13: 'year',
  16: 'bit',
  242: 'vector',
  245: 'json',
  246: 'decimal',
  255: 'geometry',
};

/** The type of a query's column, as nearly as the protocol tells it. */
export function resultType({ columnType = -1, characterSet, columnLength, flags }: FieldPacket): string {
  const name = RESULT_TYPES[columnType] ?? (characterSet === BINARY_CHARSET ? 'longblob' : 'longtext');
  if (name === 'bit' || (name === 'tinyint' && columnLength === 1)) return `${name}(${columnLength})`;
  if (/^(date)?time(stamp)?$/.test(name)) return `${name}(6)`;
  return name.endsWith('int') && Number(flags) & UNSIGNED_FLAG ? `${name} unsigned` : name;
}

function withoutTrailingZeros(text: string): string {
  return text.endsWith('0') && text.includes('.') ? text.replace(/\.?0+$/, '') : text;
}

function bitsOf(cell: NonNullable<MysqlCell>): number | bigint {
  return integerFrom(
    cell instanceof Uint8Array ? String(BigInt(`0x0${Buffer.from(cell).toString('hex')}`)) : String(cell),
  );
}

/** The core converts, or refuses, a value that isn't of the field's type, such as the date 0000-00-00. */
export function readerFor({ type, field, isRoomy, isInferred }: SqlColumn): Reader {
  const { name } = partsOf(type);
  const native = nativeType(type);
  if (field.type === 'json') return (cell) => parseJson(String(cell));
  if (name === 'bit') return field.type === 'boolean' ? (cell) => bitsOf(cell) === 1 : bitsOf;
  switch (native.type) {
    case 'boolean':
      return (cell) => (!isInferred && (cell === 0 || cell === 1) ? cell === 1 : Number(cell));
    case 'integer':
      return (cell) => (typeof cell === 'number' ? cell : integerFrom(String(cell)));
    case 'decimal':
      return (cell) => {
        // ZEROFILL pads them.
        const digits = String(cell).replace(/^0+(?=\d)/, '');
        return isRoomy ? withoutTrailingZeros(digits) : digits;
      };
    case 'float':
      return (cell) => (native.isSingle ? shortestSingle(Number(cell)) : Number(cell));
    case 'time':
      return (cell) => withoutTrailingZeros(String(cell));
    case 'datetime':
    case 'timestamp': {
      const zone = field.type === 'timestamp' ? 'Z' : '';
      return (cell) => withoutTrailingZeros(String(cell)).replace(' ', 'T') + zone;
    }
    case 'binary':
      return (cell) => new Uint8Array(cell as Uint8Array);
    default:
      return String;
  }
}

/** Decimals go on as their text, and so keep the zeros that their scale gives them. */
export function finished({ type, field }: SqlColumn, cells: Column): Column {
  const isDecimal = nativeType(type).type === 'decimal';
  return isDecimal
    ? packText(cells.values() as (string | null)[], field.type === 'decimal' ? 'decimal' : 'string')
    : cells;
}
