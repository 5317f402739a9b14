// From the columns that the server sends to Decant's.
import { type Column, isTemporal, NULL_BOUND, range, TextColumn, ValueColumn } from '@decant/core';
import type { FieldPacket } from 'mysql2';
import { booleansOf, checkIsUtf8, jsonValuesOf, makeIso, retyped } from '../columns/text-cells.ts';
import type { SqlColumn } from '../contracts.ts';
import type { RowStream } from './client.ts';
import { decodeRun } from './row-decoder.ts';
import { nativeType } from './types.ts';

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
  const isBytes = characterSet === BINARY_CHARSET;
  const name = RESULT_TYPES[columnType] ?? (isBytes ? 'longblob' : 'longtext');
  // MariaDB sends some expressions on bits as their digits.
  if (name === 'bit' && !isBytes) return 'decimal';
  const sign = name.endsWith('int') && Number(flags) & UNSIGNED_FLAG ? ' unsigned' : '';
  if (name === 'bit' || (name === 'tinyint' && columnLength === 1)) return `${name}(${columnLength})${sign}`;
  if (/^(date)?time(stamp)?$/.test(name)) return `${name}(6)`;
  return name + sign;
}

function bytesOf({ text, bounds, first, step, length }: TextColumn): Column {
  return new ValueColumn(
    range(0, length).map((row) => {
      const at = first + row * step;
      return bounds[at] === NULL_BOUND ? null : new Uint8Array(text.bytes.subarray(bounds[at], bounds[at + 1]));
    }),
  );
}

/** The core converts, or refuses, a value that isn't of the field's type, such as the date 0000-00-00. */
function typedCells({ field, isInferred }: SqlColumn, sent: string, cells: TextColumn, firstRow: number): Column {
  const { type = 'string' } = nativeType(sent);
  if (type === 'binary' && field.type === 'binary') return bytesOf(cells);
  if (type === 'integer' || type === 'boolean' || type === 'decimal') {
    if (field.type === 'boolean' && !isInferred) return booleansOf(cells, '1');
    const numbers = retyped(cells, type === 'decimal' ? type : 'integer');
    return isInferred ? new ValueColumn(numbers.values()) : numbers;
  }
  if (isInferred) return new ValueColumn(cells.values());
  if (isTemporal(type)) return makeIso(cells) ? retyped(cells, field.type === 'timestamp' ? field.type : type) : cells;
  // utf8mb4 takes the halves of surrogate pairs, which UTF-8 doesn't.
  checkIsUtf8(cells, field.name, firstRow);
  return field.type === 'json' ? jsonValuesOf(cells, field.name, firstRow) : cells;
}

export async function* columnsOf(stream: RowStream, columns: readonly SqlColumn[]): AsyncGenerator<Column[]> {
  const sent = stream.fields.map(resultType);
  let firstRow = 1;
  for (let run = await stream.runs.next(); run; run = await stream.runs.next()) {
    yield decodeRun(run, sent, columns).map((cells, index) =>
      cells instanceof TextColumn ? typedCells(columns[index], sent[index], cells, firstRow) : cells,
    );
    firstRow += run.rowCount;
  }
}
