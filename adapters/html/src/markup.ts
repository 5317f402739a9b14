// The HTML that Decant writes.
import {
  type BadCell,
  type Batch,
  type Column,
  cellTextOf,
  type Field,
  illFormedCells,
  isNumeric,
  TextColumn,
} from '@decant/core';
import { EMPTY } from './written-table.ts';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2330; --soft: #5b6678; --line: #e1e5eb; --head: #edf0f4; --hover: #f0f5ff; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202a; --ink: #e6eaf0; --soft: #9ba7b8; --line: #2b3442; --head: #242c39; --hover: #202a3b; }
}
body { width: fit-content; margin: 0 auto; padding: 36px 28px 8px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
table { margin-bottom: 44px; border: 1px solid var(--line); border-radius: 10px; border-spacing: 0; background: var(--card); font-variant-numeric: tabular-nums; }
caption { padding: 0 2px 14px; font-size: 22px; font-weight: 650; text-align: left; }
th, td { padding: 8px 14px; text-align: left; vertical-align: top; white-space: pre; }
th { position: sticky; top: 0; background: var(--head); color: var(--soft); font-size: 13px; font-weight: 600; }
th:first-child { border-top-left-radius: 9px; }
th:last-child { border-top-right-radius: 9px; }
th[data-unit]::after { content: " (" attr(data-unit) ")"; font-weight: 400; }
td { border-top: 1px solid var(--line); }
td:empty:not([${EMPTY}])::after { content: "–"; color: var(--soft); opacity: .5; }
tbody tr:hover { background: var(--hover); }
.number { text-align: right; }
.long { min-width: 16em; max-width: 40em; white-space: pre-wrap; overflow-wrap: anywhere; }
@media print { body { padding: 0; background: none; } th { position: static; } tr { break-inside: avoid; } }
`;
/** Longer text than this wraps. */
const LONGEST_LINE = 40;

/** A parser would turn a raw carriage return into a line feed, so that is escaped too. */
export function escaped(text: string): string {
  return text.replace(/[&<>"\r]/g, (character) => ENTITIES[character] ?? '&#13;');
}

/** For a page that doesn't say that it is UTF-8. References below 160 would stand for other characters. */
export function inAscii(html: string): string {
  return html.replace(/[\u00a0-\u{10ffff}]/gu, (character) => `&#${character.codePointAt(0)};`);
}

export function emptyPage(title: string): string {
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
</body>
</html>
`;
}

export function attributes(values: Readonly<Record<string, string | undefined>>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escaped(value)}"`))
    .join('');
}

export function headOf(fields: readonly Field[]): string {
  const cells = fields.map(({ name, type, unit, label, description }) => {
    const own = { class: isNumeric(type) ? 'number' : undefined, title: description ?? label, 'data-unit': unit };
    return `<th${attributes({ scope: 'col', ...own })}>${escaped(name)}</th>`;
  });
  return `<thead>\n<tr>${cells.join('')}</tr>\n</thead>\n`;
}

function cellsOf(column: Column, field: Field): string[] {
  const isNumber = isNumeric(field.type);
  // Through its text, a number keeps its trailing zeros.
  const values = isNumber && column instanceof TextColumn ? column.as('string').values() : column.values();
  return values.map((value) => {
    const text = value === null ? '' : cellTextOf(value, field);
    if (isNumber) return `<td class="number">${text}</td>`;
    if (text === '' && value !== null) return `<td ${EMPTY}></td>`;
    return `<td${text.length > LONGEST_LINE ? ' class="long"' : ''}>${escaped(text)}</td>`;
  });
}

export function rowsOf({ columns, fields, length }: Batch): string {
  const cells = columns.map((column, index) => cellsOf(column, fields[index]));
  return Array.from({ length }, (_, row) => `<tr>${cells.map((column) => column[row]).join('')}</tr>\n`).join('');
}

export function unwritableCells(batch: Batch): BadCell[] {
  const cells = illFormedCells(batch);
  for (const [index, { name: field, type }] of batch.fields.entries()) {
    if (type !== 'string') continue;
    batch.columns[index].values().forEach((value, row) => {
      if (typeof value !== 'string' || !value.includes('\0')) return;
      cells.push({ row, field, value, reason: "The text has a NUL character, which HTML can't hold." });
    });
  }
  return cells;
}
