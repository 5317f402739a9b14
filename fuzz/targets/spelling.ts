// Numbers, dates and times, spelt from known values. A column stays text, or every cell gives its value back.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compareNumerals, parseNumeral } from '../../packages/core/src/values/decimal.ts';
import { DecantError, type Field, type Value } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { mutate, mutations } from '../mutations.ts';
import { fuzzTarget, outcomeOf, readBytes } from '../target.ts';

async function readColumn(cells: readonly string[], delimiter: string) {
  const lines = cells.map((cell, index) => `${index}${delimiter}"${cell.replaceAll('"', '""')}"\n`);
  const table = await readBytes('data.csv', `id${delimiter}x\n${lines.join('')}`, {
    header: 1,
    delimiter,
    escape: '"',
  });
  if (table instanceof DecantError) throw table;
  const [field, values] = [table.fields[1], table.rows.map((row) => row[1])];
  if (field.type === 'string') assert.deepEqual(values, cells);
  else checkSize(field, values);
  return { field, values };
}

/** A column made from the field must hold every value. */
function checkSize({ type, precision, scale = 0 }: Field, values: readonly Value[]): void {
  for (const value of values) {
    const numeral = precision !== undefined && parseNumeral(`${value}`);
    if (numeral)
      assert.ok(numeral.point <= precision - scale && numeral.digits.length - numeral.point <= scale, `${value}`);
    if (/time/.test(type)) assert.ok((/\.(\d*[1-9])/.exec(`${value}`)?.[1].length ?? 0) <= scale, `${value}`);
  }
}

const delimiters = fc.constantFrom(',', ';');
const digits = (maxLength: number) => fc.string({ unit: fc.constantFrom(...'00123456789'), maxLength, size: 'max' });
const someDigits = fc.oneof(digits(3), digits(7), digits(24));
const numberParts = fc.record({ isNegative: fc.boolean(), whole: someDigits.map(BigInt), fraction: someDigits });
const numberStyles = fc.record({
  marks: fc.constantFrom('.', '.', ',', '.,', ',.', ".'", ', ', ',\u00a0'),
  negative: fc.constantFrom('-#', '-#', '−#', '(#)', '#-'),
  unit: fc.constantFrom('#', '#', '#', '$#', '# €', ' # '),
  exponent: fc.constantFrom('', '', '', '', 'e5', 'E-07', 'e+300', 'e-320'),
});
type Spelt<T> = T extends fc.Arbitrary<infer Parts> ? Parts : never;

function spellNumber({ isNegative, whole, fraction }: Spelt<typeof numberParts>, style: Spelt<typeof numberStyles>) {
  const [mark, group = ''] = style.marks;
  const body = `${whole}`.replace(/\B(?=(\d{3})+$)/g, group) + (fraction && mark + fraction) + style.exponent;
  const text = style.unit.replace('#', () => (isNegative ? style.negative.replace('#', body) : body));
  return { text, plain: `${isNegative ? '-' : ''}${whole}${fraction && `.${fraction}`}${style.exponent}` };
}

const numbers = fuzzTarget(
  fc.tuple(fc.array(numberParts, { minLength: 1, maxLength: 14, size: 'max' }), numberStyles, delimiters),
  async ([parts, style, delimiter]) => {
    const spelt = parts.map((each) => spellNumber(each, style));
    const cells = spelt.map(({ text }) => text);
    const { field, values } = await readColumn(cells, delimiter);
    if (field.type === 'string') return field.type;
    // Where no value settles the mark, the reader may go by the surroundings.
    const isOpen = (cell: string) => !/[.,]/.test(cell) || /^\D*[1-9]\d{0,2}[.,]\d{3}(e.*|\D*)$/i.test(cell);
    if (style.marks[0] === ',' && cells.every(isOpen)) return 'open';
    for (const [row, { plain }] of spelt.entries()) assert.ok(compareNumerals(`${values[row]}`, plain) === 0, plain);
    return field.type;
  },
);

const DATES = [
  'Y-m-d',
  'Y/m/d',
  'd/m/Y',
  'm/d/Y',
  'j.n.Y',
  'n/j/Y',
  'j b Y',
  'B j, Y',
  'd-b-Y',
  'Y年n月j日',
  'a, d b Y',
  '',
];
const CLOCKS = ['', 'H:M', 'H:M:S', 'H:M:S.f', 'H:M:S,f', 'I:M p', 'I:M:S.f p'];
const ZONES = {
  '': '',
  Z: 'Z',
  ' UTC': 'Z',
  '+05:30': '+05:30',
  ' -0800': '-08:00',
  '+01': '+01:00',
  ' GMT+02': '+02:00',
};
const instants = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
const timeStyles = fc
  .record({
    date: fc.constantFrom(...DATES),
    clock: fc.constantFrom(...CLOCKS),
    joint: fc.constantFrom(' ', 'T', ', ', ' at '),
    zone: fc.constantFrom(...(Object.keys(ZONES) as (keyof typeof ZONES)[])),
  })
  .filter(({ date, clock }) => date + clock !== '');

function spellTime(instant: Date, fraction: string, { date, clock, joint, zone }: Spelt<typeof timeStyles>) {
  const [Y, m, d, H, M, S] = instant.toISOString().split(/\D/);
  const [a, , b] = instant.toUTCString().split(/,? /);
  const B = instant.toLocaleString('en', { month: 'long', timeZone: 'UTC' });
  const parts = {
    Y,
    m,
    d,
    H,
    M,
    S,
    a,
    b,
    B,
    f: `${fraction}1`,
    n: +m,
    j: +d,
    I: +H % 12 || 12,
    p: +H < 12 ? 'AM' : 'pm',
  };
  const fill = (pattern: string) => pattern.replace(/[a-z]/gi, (code) => String(parts[code as keyof typeof parts]));
  const isoClock = clock && fill(`H:M:${clock.includes('S') ? 'S' : '00'}${clock.includes('f') ? '.f' : ''}`);
  if (!date || !clock) return { text: fill(date + clock), iso: isoClock || fill('Y-m-d') };
  return { text: fill(date) + joint + fill(clock) + zone, iso: `${fill('Y-m-d')}T${isoClock}${ZONES[zone]}` };
}

const times = fuzzTarget(
  fc.tuple(fc.array(fc.tuple(instants, digits(13)), { minLength: 1, maxLength: 14 }), timeStyles, delimiters),
  async ([parts, style, delimiter]) => {
    const spelt = parts.map(([instant, fraction]) => spellTime(instant, fraction, style));
    const { field, values } = await readColumn(
      spelt.map(({ text }) => text),
      delimiter,
    );
    if (field.type !== 'string')
      assert.deepEqual(
        values,
        spelt.map(({ iso }) => iso),
      );
    return field.type;
  },
);

const spellings = fc.oneof(
  fc
    .tuple(fc.array(numberParts, { minLength: 1 }), numberStyles)
    .map(([all, style]) => all.map((each) => spellNumber(each, style).text)),
  fc
    .tuple(fc.array(instants, { minLength: 1 }), timeStyles)
    .map(([all, style]) => all.map((each) => spellTime(each, '', style).text)),
  fc.array(
    fc.constantFrom(
      'N/A',
      '-',
      'NaN',
      '-inf',
      'TRUE',
      'false',
      '１２．５',
      '-0',
      '1e999',
      '.5',
      '+1',
      '1,234',
      '1.234',
    ),
    { minLength: 1 },
  ),
);
const significant = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/e[+-]?\d+/i, '')
    .replace(/\D/g, '')
    .replace(/^0+|0+$/g, '');

/** No oracle knows these values, but whatever type they get must convert them all, and keep a number's digits. */
const mixed = fuzzTarget(
  fc.tuple(
    fc.array(spellings, { minLength: 1, maxLength: 2 }),
    fc.option(mutations([...".,-+ e0:/()'%$", '24', '60']), { freq: 3 }),
    delimiters,
  ),
  async ([groups, edits, delimiter]) => {
    const [first, ...others] = groups.flat();
    const cells = [...others, mutate(first, edits?.slice(0, 1) ?? []).toString() || first];
    const { field, values } = await readColumn(cells, delimiter);
    for (const [row, value] of values.entries()) {
      if (value === null) assert.doesNotMatch(cells[row], /\d/);
      else if (/integer|decimal|float/.test(field.type)) assert.equal(significant(`${value}`), significant(cells[row]));
    }
    return field.type;
  },
);

const PINS = [
  'integer',
  'decimal:comma',
  'decimal:point',
  'float',
  'boolean',
  'date:dmy',
  'datetime:mdy',
  'timestamp:utc',
  'time',
];
const patterns = fc.string({
  unit: fc.constantFrom(...'YymbBdaHIMSfpz%'.split('').map((code) => `%${code}`), ...'-/: T.(\\é'),
});
const pins = fc.oneof(
  fc.constantFrom(...PINS),
  fc.tuple(fc.constantFrom('date', 'time', 'datetime', 'timestamp'), patterns).map((pin) => pin.join(':')),
);

const pinned = fuzzTarget(fc.tuple(spellings, pins), async ([cells, x]) =>
  outcomeOf(await readBytes('data.csv', `x\n"${cells.join('"\n"')}"\n`, { header: 1, types: { x } })),
);

export default anyOf({ numbers, times, mixed, pinned });
