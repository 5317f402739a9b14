import { Decimal, type FieldType, type Value } from '@decant/core';

/** Values of each type that stores and drivers are known to damage. A store must give each back equal. */
export const EDGE_VALUES: Readonly<Record<FieldType, readonly Value[]>> = {
  string: [
    'plain',
    ' padded ',
    'Zoë 😀 日本語',
    'a,b;c\td',
    'say "hi"',
    "it's",
    'two\nlines',
    'cr\r\nlf',
    'back\\slash',
    '00420',
    '=1+1',
    'x'.repeat(70_000),
  ],
  integer: [0, 1, -1, 2 ** 31, Number.MAX_SAFE_INTEGER, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 64n - 1n],
  decimal: [0.1, -12.5, 19.99, 123456789.123456, new Decimal('12345678901234567890.123456789012345678')],
  float: [
    0.5,
    -1.25,
    0.1 + 0.2,
    1e-300,
    Number.MAX_VALUE,
    Number.NaN,
    Number.POSITIVE_INFINITY,
    Number.NEGATIVE_INFINITY,
  ],
  boolean: [true, false],
  date: ['2024-02-29', '1969-12-31', '1582-10-10', '0001-01-01', '9999-12-31'],
  time: ['00:00:00', '12:34:56', '23:59:59.999999'],
  datetime: ['2024-03-10T02:30:00', '2022-03-01T00:30:00.123456', '0001-01-01T00:00:00', '9999-12-31T23:59:59.999999'],
  timestamp: [
    '2024-03-10T02:30:00Z',
    '2024-06-01T12:00:00.123456+05:30',
    '0001-01-01T00:00:00Z',
    '9999-12-31T23:59:59.999999Z',
  ],
  json: [
    { b: 1, a: [true, null, 'x'] },
    [],
    {},
    'text',
    7,
    { big: 12345678901234567890n, exact: new Decimal('0.12345678901234567891') },
  ],
  binary: [Uint8Array.of(0, 1, 2, 255), new Uint8Array(Buffer.from('bytes\n\\"'))],
};

/** Everyday values of each type, which a store should hold in its own type for them. */
export const ORDINARY_VALUES: Readonly<Record<FieldType, readonly Value[]>> = {
  ...EDGE_VALUES,
  string: ['one', 'two'],
  integer: [1, -20, 3_000_000_000],
  decimal: [19.99, -0.5, 100],
  float: [1.5e-7, 2.25],
  date: ['2024-02-29', '1999-12-31'],
  time: ['08:15:00', '23:59:59'],
  datetime: ['2024-02-29T08:15:00', '1999-12-31T23:59:59.5'],
  timestamp: ['2024-02-29T08:15:00Z', '1999-12-31T23:59:59.5Z'],
  json: [{ tags: ['a', 'b'] }, [1, 2]],
};

/** Names that stores tend to refuse, fold or take for syntax. */
export const AWKWARD_NAMES: readonly string[] = [
  'two words',
  'say "hi"',
  "it's",
  'back`tick',
  'a.b',
  'why?',
  '$1',
  ':name',
  'a as b',
  '*',
  'x[1]',
  'select',
  '10%',
  'größe 日本',
  '__proto__',
  'constructor',
  'rowid',
  'n'.repeat(64),
  'Mixed',
  'mixed',
];
