import { grouped } from '@decant/core';
import type { Diff } from '../diff/diff.ts';
import type { RowChange, RowDifference } from '../diff/differences.ts';
import type { DiffSide } from '../diff/side.ts';
import { percent } from '../percent.ts';
import { shown } from './figures.ts';
import { type Content, type Markup, markup } from './markup.ts';
import { clipped, noticesSection, page, tableSection, tiles, track } from './page.ts';

function cell(text: string | null): Markup {
  return text === null ? markup`<em>null</em>` : markup`${clipped(shown(text))}`;
}

function titleOf(what: string, listed: number, count: number): string {
  return listed < count ? `${what} (${grouped(listed)} of ${grouped(count)})` : what;
}

function rowsSection(
  what: string,
  rows: readonly RowDifference[],
  count: number,
  names: readonly string[],
  { unit }: DiffSide,
): Content {
  const lines = rows.map(
    ({ position, count: times, cells }) =>
      markup`<tr><td class="tight soft">${position}${times > 1 && ` (×${times})`}</td>${names.map((name) => markup`<td>${cell(cells[name])}</td>`)}</tr>`,
  );
  const listed = rows.reduce((sum, row) => sum + row.count, 0);
  return tableSection(titleOf(what, listed, count), [unit === 'line' ? 'Line' : 'Row', ...names], lines, 'wide');
}

function changeRows({ key, cells }: RowChange): Markup[] {
  const keyCells = Object.values(key).map(
    (part) => markup`<td class="name" rowspan="${cells.length}">${cell(part)}</td>`,
  );
  return cells.map(
    ({ field, from, to }, index) =>
      markup`<tr>${index === 0 && keyCells}<td>${field}</td><td><del>${cell(from)}</del></td><td><ins>${cell(to)}</ins></td></tr>`,
  );
}

function fieldRows({ a, b, fields, changedCount }: Diff): Markup[] {
  const own = [a, b].flatMap(({ ownFields, dataset }) =>
    ownFields.map(
      (name) => markup`<tr><td class="name">${name}</td><td class="bad" colspan="2">Only in ${dataset}</td></tr>`,
    ),
  );
  const changed = fields
    .filter((field) => field.changedCount > 0)
    .map(
      ({ name, changedCount: count }) =>
        markup`<tr><td class="name">${name}</td><td>Changed in ${grouped(count)} (${percent(count / changedCount)} of the changed rows)</td><td style="width:35%;vertical-align:middle">${track(count / changedCount)}</td></tr>`,
    );
  return [...own, ...changed];
}

/** A comparison as one self-contained HTML page. */
export function diffReport(diff: Diff): string {
  const { a, b, key, addedCount, removedCount, changedCount } = diff;
  const names = diff.fields.map(({ name }) => name);
  const body = [
    tiles([
      ['Outcome', diff.equal ? 'Same' : 'Different', diff.equal ? 'good' : 'bad'],
      ['Rows unchanged', grouped(diff.unchangedCount)],
      ['Added', grouped(addedCount), addedCount > 0 ? 'good' : 'soft'],
      ['Removed', grouped(removedCount), removedCount > 0 ? 'bad' : 'soft'],
      key.length > 0 && ['Changed', grouped(changedCount), changedCount > 0 ? 'warn' : 'soft'],
    ]),
    tableSection('Fields that differ', ['Field', 'Difference', ''], fieldRows(diff)),
    tableSection(
      titleOf('Changed rows', diff.changed.length, changedCount),
      [...Object.keys(diff.changed[0]?.key ?? {}), 'Field', 'Before', 'After'],
      diff.changed.flatMap(changeRows),
    ),
    rowsSection('Added rows', diff.added, addedCount, names, b),
    rowsSection('Removed rows', diff.removed, removedCount, names, a),
    noticesSection(diff.notices),
  ];
  return page('Comparison', `${a.dataset} → ${b.dataset}`, body);
}
