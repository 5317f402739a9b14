// Files in every encoding, damaged in a few places. Whatever is read from one must survive being written again.
import { deepStrictEqual } from 'node:assert';
import { Writable } from 'node:stream';
import fc from 'fast-check';
import { type ColumnSource, parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';
import { copy, DecantError, fromBytes, toStream } from '../../src/index.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal, outcomeOf, readBytes } from '../target.ts';

type Sample = [SchemaElement[], unknown[], ColumnSource['encoding'][]];

const column = (element: Partial<SchemaElement>): SchemaElement[] => [
  { name: 'v', repetition_type: 'OPTIONAL', ...element },
];
const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
const NUMBERS: Sample[2] = ['PLAIN', 'RLE_DICTIONARY', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'];
const NANOS = { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'NANOS' } as const;

const SAMPLES: Sample[] = [
  [
    column(TEXT),
    ['apple', 'apply', '', 'é😀'],
    ['PLAIN', 'RLE_DICTIONARY', 'DELTA_BYTE_ARRAY', 'DELTA_LENGTH_BYTE_ARRAY'],
  ],
  [column({ type: 'BOOLEAN' }), [true, false, false], ['PLAIN', 'RLE']],
  [column({ type: 'INT32', converted_type: 'DATE' }), [0, 19_000, -700_000], NUMBERS],
  [column({ type: 'INT64' }), [0n, -(2n ** 63n), 2n ** 53n], NUMBERS],
  [column({ type: 'INT64', logical_type: NANOS }), [-1n, 2n ** 60n], NUMBERS],
  [column({ type: 'INT64', converted_type: 'TIME_MICROS' }), [0n, 86_399_999_999n], ['PLAIN']],
  [column({ type: 'DOUBLE' }), [0.1, Number.NaN], ['PLAIN', 'BYTE_STREAM_SPLIT']],
  [column({ type: 'BYTE_ARRAY', converted_type: 'JSON' }), [{ a: [1] }, 'x'], ['PLAIN']],
  [
    column({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12, converted_type: 'DECIMAL', precision: 28, scale: 4 }),
    [5n, -(10n ** 27n)],
    ['PLAIN', 'RLE_DICTIONARY', 'BYTE_STREAM_SPLIT'],
  ],
  [
    [
      ...column({ converted_type: 'LIST', num_children: 1 }),
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', repetition_type: 'OPTIONAL', num_children: 2 },
      { name: 'n', repetition_type: 'REQUIRED', type: 'INT32' },
      { name: 's', repetition_type: 'OPTIONAL', ...TEXT },
    ],
    [[], [{ n: 1, s: 'a' }, null, { n: 2, s: null }]],
    [undefined],
  ],
];

const theirs = SAMPLES.flatMap(([elements, values, encodings]) =>
  encodings.flatMap((encoding) =>
    (['UNCOMPRESSED', 'SNAPPY'] as const).map((codec) => {
      const data = Array.from({ length: 6 }, () => [...values, null]).flat();
      const schema = [{ name: 'root', num_children: 1 }, ...elements];
      const columnData = [{ name: 'v', data, encoding }];
      return new Uint8Array(parquetWriteBuffer({ schema, columnData, codec, pageSize: 100, statistics: false }));
    }),
  ),
);

async function writtenAgain(bytes: Uint8Array): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const sink = new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) });
  await copy(fromBytes(bytes, { name: 'a.parquet' }), toStream(sink, { format: 'parquet' }));
  return Buffer.concat(chunks);
}

const ours = await Promise.all(theirs.filter((_, index) => index % 6 === 0).map(writtenAgain));
const samples = fc.noBias(fc.constantFrom(...theirs, ...ours));
const oneByte = fc.tuple(samples, fc.noBias(fc.nat()), fc.nat(255)).map(([bytes, at, byte]) => {
  const changed = Uint8Array.from(bytes);
  changed[at % bytes.length] = byte;
  return changed;
});

export default fuzzTarget(fc.oneof(mutated(samples), oneByte, oneByte), async (bytes) => {
  const table = await readBytes('a.parquet', bytes);
  if (table instanceof DecantError) return outcomeOf(table);
  const written = await orRefusal(() => writtenAgain(bytes));
  if (written instanceof DecantError) return `not written: ${written.code}`;
  const again = await readBytes('a.parquet', written);
  deepStrictEqual(again instanceof DecantError ? again : again.rows, table.rows);
  return 'read';
});
