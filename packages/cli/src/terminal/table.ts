import { listNames, printable } from '@decant/core';
import { rulerFor } from './measure.ts';

export interface TableColumn {
  /** One entry for each line of the heading. */
  readonly heading: readonly string[];
  readonly cells: readonly string[];
  /** Numbers: they are never cut, for a part of one would mislead. */
  readonly alignsRight?: boolean;
  /** A last column of prose, which is left whole for the terminal to wrap. */
  readonly runsOn?: boolean;
}

const GAP = '  ';
const WIDEST_CELL = 60;
const NARROWEST_CUT = 19;
/** More than any cell can show, so that a huge one costs nothing to measure. */
const LONGEST_TEXT = 400;

function screenWidth(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || Number.POSITIVE_INFINITY;
}

function totalOf(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
}

/** Widths for as many columns as fit. The widest give way first. */
function fit(natural: readonly number[], least: readonly number[], mayHide: boolean): number[] {
  const room = screenWidth();
  let shown = 1;
  while (shown < natural.length && (!mayHide || totalOf(least.slice(0, shown + 1)) <= room)) shown++;
  for (let cap = WIDEST_CELL; ; cap--) {
    const widths = natural.slice(0, shown).map((width, index) => Math.max(least[index], Math.min(width, cap)));
    if (cap === NARROWEST_CUT || totalOf(widths) <= room) return widths;
  }
}

/** Aligned columns that fit the terminal. With `sayHidden`, those that don't fit are left out, and named below. */
export async function drawTable(
  columns: readonly TableColumn[],
  sayHidden?: (names: string) => string,
): Promise<string> {
  if (columns.length === 0) return '';
  const texts = columns.map(({ heading, cells, runsOn }) =>
    [...heading, ...cells].map((text) => printable(runsOn ? text : text.slice(0, LONGEST_TEXT))),
  );
  const { widthOf, cut } = await rulerFor(texts.flat());
  const widest = (some: readonly string[]): number => some.reduce((most, text) => Math.max(most, widthOf(text)), 1);
  const headingLines = columns[0].heading.length;
  const natural = columns.map(({ runsOn, heading }, index) => widest(runsOn ? heading : texts[index]));
  const least = columns.map(({ alignsRight }, index) =>
    Math.max(Math.min(natural[index], NARROWEST_CUT), alignsRight ? widest(texts[index].slice(headingLines)) : 0),
  );
  const widths = fit(natural, least, sayHidden !== undefined);

  const lines = texts[0].map((_, line) => {
    const cells = widths.map((width, index) => {
      if (columns[index].runsOn) return texts[index][line];
      const text = cut(texts[index][line], width);
      const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
      return columns[index].alignsRight ? padding + text : text + padding;
    });
    return cells.join(GAP).trimEnd();
  });
  lines.splice(headingLines, 0, widths.map((width) => '─'.repeat(width)).join(GAP));
  const hidden = columns.slice(widths.length).map(({ heading }) => heading[0]);
  if (sayHidden && hidden.length > 0) lines.push(sayHidden(listNames(hidden)));
  return lines.join('\n');
}
