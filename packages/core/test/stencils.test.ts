import { fromBytes, type ReadOptions } from 'decant';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { collect } from '../../../test/helpers.ts';
import type { BadCell } from '../src/batch/bad-row.ts';
import { packText } from '../src/batch/pack-text.ts';
import { converterFor } from '../src/conversion/fit-column.ts';
import type { Field } from '../src/field.ts';
import { Stencils } from '../src/spelling/stencils.ts';
import { DigitTemplate, TimeTemplate } from '../src/spelling/templates.ts';

/** `9` stands for any digit, `d` for a likely day or month, and `h` for a likely hour. */
const NUMBERS = `9,9|-9,99|9,999|9.999|99.999,99|9,999.99|$9,999.9|(99.99)|99-|+99|9,99 €|9 999,9|9'999.9|-0,00|0,999|,99|9,|
  999.999.999|9.199.199.299|9,9e9|9E9|9999999999999,9999|999|9.9|9.00| 9,9 |NA|-|NaN|yes|9`;
const TIMES = `d.d.1999|d/d/2999 h:49|d/d/99|d/d/1999 h:99:99 PM|d/d/2024 h:19 am|d Feb 2099|March d, 1999|2999/d/d|1999-d-d|
  1999-d-d h:49|1999-d-dTh:49:49Z|d.d.2024 h:49 UTC|d.d.2024 h:49+09:00|d.d.2024 h:49:49,99|h:99|h:49 PM|1999年d月d日|19991919|N/A`;
const PINS = {
  [NUMBERS]: 'integer|decimal|decimal:comma|decimal:point|float|float:comma|boolean',
  [TIMES]:
    'date|date:dmy|datetime:mdy|timestamp:utc|time|date:%d.%m.%Y|date:%Y/%d/%m|date:%Y%m%d|datetime:%m/%d/%Y %I:%M %p',
};

const columns = fc.constantFrom(NUMBERS, TIMES).chain((family) =>
  fc.record({
    stencils: fc.array(fc.constantFrom(...family.split(/\|(?:\n +)?/)), { minLength: 1, maxLength: 3 }),
    pin: fc.option(fc.constantFrom(...PINS[family as keyof typeof PINS].split('|')), { freq: 2 }),
    dice: fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat(9999)))),
  }),
);

function cellsOf(stencils: string[], dice: Iterator<number>) {
  const roll = (sides: number) => dice.next().value % sides;
  const mostDay = roll(2) === 0 ? 12 : 32;
  const fill = (code: string) =>
    code === '9' ? String(roll(10)) : String(code === 'd' ? roll(mostDay) + 1 : roll(25)).padStart(roll(3), '0');
  return Array.from({ length: 60 }, () =>
    stencils[roll(stencils.length)].replace(/9|\bd\b|d(?=T|月|日)|(?<!c)h/g, fill),
  );
}

async function outcome(text: string, options: ReadOptions) {
  const input = fromBytes(text, { name: 'a.csv', header: 1, delimiter: ';', ...options });
  const batches = await collect(input.batches({ badRows: 'keep' }));
  const { fields, notices, facts } = input;
  return { fields, notices, reasons: facts.reasons, batches: batches.map((batch) => [batch.rows(), batch.badRows]) };
}

test('cells read by their stencil give what they give when each is read in full', async () => {
  const shortCuts = [vi.spyOn(DigitTemplate.prototype, 'write'), vi.spyOn(TimeTemplate.prototype, 'write')];
  const property = fc.asyncProperty(columns, async ({ stencils, pin, dice }) => {
    const cells = cellsOf(stencils, dice);
    const text = `id;x\n${cells.map((cell, id) => `${id};${cell}\n`).join('')}`;
    const options = pin ? { types: { x: pin } } : {};
    const quick = await outcome(text, options);
    const inFull = vi.spyOn(Stencils.prototype, 'find').mockReturnValue(null);
    expect(quick).toEqual(await outcome(text, options).finally(() => inFull.mockRestore()));
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
  for (const { mock } of shortCuts) expect(mock.calls.length).toBeGreaterThan(500);
});

const FIELDS = fc.record({
  type: fc.constantFrom('integer', 'decimal', 'float', 'boolean', 'date', 'time', 'datetime', 'timestamp'),
  unit: fc.constantFrom(undefined, '$', '€'),
  nativeType: fc.constantFrom(undefined, 'NUMERIC'),
  missingValues: fc.constantFrom(undefined, ['NA', '-'], ['999']),
  spelling: fc.record({
    decimalMark: fc.constantFrom(undefined, '.', ','),
    groupMark: fc.constantFrom(undefined, '.', "'", '-'),
    affixes: fc.boolean(),
    order: fc.constantFrom(undefined, 'dmy', 'mdy'),
    pattern: fc.constantFrom(undefined, '%d.%m.%Y', '%-m/%-d/%-y', '%Y/%d/%m', '%d.%m.%Y %M:%S', '%I:%M %p'),
    utc: fc.boolean(),
    trueValues: fc.constantFrom(undefined, ['yes', '7']),
  }),
});

test("so they do in a target's field, whatever it remembers of their spelling", () => {
  const property = fc.property(columns, FIELDS, fc.boolean(), ({ stencils, dice }, traits, keepsCodes) => {
    const column = packText(cellsOf(stencils, dice), 'string');
    const converted = () => {
      const badCells: BadCell[] = [];
      return [converterFor({ name: 'x', ...traits } as Field, keepsCodes)(column, badCells).values(), badCells];
    };
    const quick = converted();
    const inFull = vi.spyOn(Stencils.prototype, 'find').mockReturnValue(null);
    const slow = converted();
    inFull.mockRestore();
    expect(quick).toEqual(slow);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test.each([
  ['date:%-d/%-m/%-y', ['1/2/24', '3/4/69'], ['2024-02-01', '1969-04-03']],
  ['time:%-I:%M %-p', ['1:05 PM', '2:10 PM'], ['13:05:00', '14:10:00']],
  ['date:%d.%m.%Y %%y', ['01.02.2024 %y', '03.04.2025 %y'], ['2024-02-01', '2025-04-03']],
  ['date:%Y-%m (FY%y)', ['2024-11 (FY25)', '2025-12 (FY26)'], ['2024-11-01', '2025-12-01']],
])('the pattern of %s means the same for the second cell as for the first', async (pin, cells, values) => {
  const { batches } = await outcome(`x\n${cells.join('\n')}\n`, { types: { x: pin } });
  expect(batches.flatMap(([rows]) => rows.flat())).toEqual(values);
});
