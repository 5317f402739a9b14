// Tables with spans must be laid out as a plain model of the standard's has them. Damaged pages give rows or a refusal.
import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { elementsNamed } from '../../adapters/html/src/nodes.ts';
import { layOut } from '../../adapters/html/src/spans.ts';
import { parseTree } from '../../adapters/html/src/tree.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, outcomeOf, readBytes } from '../target.ts';

type Cell = [rowspan: number, colspan: number];

const TAGS = 'table thead tbody tfoot tr td th caption b a sup s p pre select option template svg script br'.split(' ');
const WORDS = [
  ...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  ...[
    ' rowspan=0',
    ' colspan=1000',
    ' rowspan=-1',
    ' hidden',
    '<!--',
    '&#0;',
    '<input value=1>',
    '<body x>',
    '"',
    '1',
    '\0',
  ],
  '<meta charset=x>',
];
const NOTE = JSON.stringify({ version: 1, fields: [{ name: 'a', type: 'integer', constraints: { required: true } }] });
const WRITTEN = `<table data-decant='${NOTE}'><thead><tr><th>a</thead><tbody><tr><td>1<tr><td>2</tbody></table>`;

const span = fc.oneof(fc.constant(1), fc.nat(4));
const tables = fc.array(fc.array(fc.tuple(span, span), { minLength: 2, maxLength: 4 }), { minLength: 1, maxLength: 6 });

function markupOf(rows: Cell[][]): string {
  const cellOf = ([down, across]: Cell, name: string) => `<td rowspan=${down} colspan=${across}>${name}`;
  return `<table>${rows.map((cells, y) => `<tr>${cells.map((cell, x) => cellOf(cell, `r${y}c${x}`)).join('')}`).join('')}</table>`;
}

/** Each slot has the first cell whose rectangle covers it. */
function modelOf(rows: Cell[][]): (string | null)[][] {
  const boxes: { name: string; x: number; y: number; right: number; bottom: number }[] = [];
  const at = (x: number, y: number) => boxes.find((box) => box.x <= x && x < box.right && box.y <= y && y < box.bottom);
  for (const [y, cells] of rows.entries()) {
    let x = 0;
    for (const [index, [down, across]] of cells.entries()) {
      while (at(x, y)) x++;
      boxes.push({ name: `r${y}c${index}`, x, y, right: x + (across || 1), bottom: y + (down || rows.length) });
      x += across || 1;
    }
  }
  const length = Math.max(...boxes.map(({ right }) => right));
  return rows.map((_, y) => Array.from({ length }, (_, x) => at(x, y)?.name ?? null));
}

const soup = fc
  .array(fc.constantFrom(...WORDS), { maxLength: 40 })
  .map((words) => `<table><tr><td>${words.join('')}</table>`);

export default fuzzTarget(
  fc.oneof(tables, mutated(fc.oneof(tables.map(markupOf), soup, fc.constant(WRITTEN)), WORDS)),
  async (input) => {
    if (input instanceof Uint8Array) return outcomeOf(await readBytes('a.html', input, { dataset: '0' }));
    const [table] = elementsNamed(parseTree(markupOf(input)), 'table');
    deepStrictEqual(
      layOut(table).map(({ texts }) => texts),
      modelOf(input),
    );
    return 'laid out';
  },
);
