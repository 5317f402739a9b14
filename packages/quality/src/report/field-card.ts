import { grouped, type Value } from '@decant/core';
import type { CheckResult } from '../checks/check.ts';
import { describeFailure } from '../checks/verdict.ts';
import type { Finding } from '../findings.ts';
import { percent } from '../percent.ts';
import type { Bin, FieldSummary } from '../statistics/summary.ts';
import { estimated, rounded, shown } from './figures.ts';
import { type Content, type Markup, markup } from './markup.ts';
import { badge, clipped, track } from './page.ts';

const SHOWN_VALUES = 6;

/** Four digits stay as they are, since they may be a year. */
function withGroups(text: string): string {
  return clipped(text).replace(/^-?\d{5,}(?=\.|$)/, (whole) => grouped(BigInt(whole)));
}

function figure(value: Value | undefined): string {
  return withGroups(rounded(value));
}

function histogramOf(bins: readonly Bin[], { min, max, quantilesExact }: FieldSummary): Markup {
  const tallest = Math.max(...bins.map(({ count }) => count));
  const tails = bins.flatMap(({ from, to, isTail }, index) =>
    isTail ? [index === 0 ? `under ${figure(to)}` : `from ${figure(from)} up`] : [],
  );
  const bars = bins.map(({ from, to, count, isTail }) => {
    const title = `${figure(from)} to ${figure(to)}: ${estimated(grouped(count), quantilesExact)}`;
    return markup`<span title="${title}"><svg class="${isTail && 'tail'}" height="${count && Math.max(2, (count / tallest) * 100).toFixed(1)}%"></svg></span>`;
  });
  return markup`<div><div class="histogram" role="img" aria-label="Histogram">${bars}</div>
    <div class="caption"><span>${withGroups(shown(min))}</span><span>${withGroups(shown(max))}</span></div>
    ${tails.length > 0 && markup`<div class="caption">Hatched: all ${tails.join(' and ')}</div>`}</div>`;
}

function barsOf(entries: readonly [label: string, count: number][], isExact: boolean | undefined): Markup {
  const rows = entries
    .slice(0, SHOWN_VALUES)
    .map(
      ([label, count]) =>
        markup`<span title="${clipped(label)}">${clipped(label)}</span>${track(count / entries[0][1])}<span>${estimated(grouped(count), isExact)}</span>`,
    );
  return markup`<div class="top">${rows}</div>`;
}

function chartOf(summary: FieldSummary): Content {
  const { histogram, distinctCount, topValues, topValuesError, patterns = [] } = summary;
  if (histogram && distinctCount > SHOWN_VALUES) return histogramOf(histogram, summary);
  if (topValues.length > 0) {
    return barsOf(
      topValues.map(({ value, count }) => [shown(value), count]),
      topValuesError === 0,
    );
  }
  const bars = barsOf(
    patterns.map(({ pattern, count }) => [pattern, count]),
    summary.patternsExact,
  );
  return (
    patterns.length > 0 &&
    markup`<div><div class="caption">No value is common. Patterns (9 a digit, A and a letters):</div>${bars}</div>`
  );
}

function figuresOf(summary: FieldSummary): Markup {
  const { quantiles, quantilesExact, lengths, mean, deviation, sum } = summary;
  const figures: [string, string | false | undefined][] = [
    ['Distinct', estimated(grouped(summary.distinctCount), summary.distinctExact)],
    ['Median', quantiles && estimated(figure(quantiles.p50), quantilesExact)],
    [
      'Middle half',
      mean !== null && quantiles && estimated(`${figure(quantiles.p25)} to ${figure(quantiles.p75)}`, quantilesExact),
    ],
    ['Mean', mean !== null && figure(mean)],
    ['Deviation', figure(deviation)],
    ['Sum', summary.type === 'float' ? figure(sum) : withGroups(shown(sum))],
    [
      'Length',
      lengths && (lengths.min === lengths.max ? `${lengths.min}` : `${lengths.min} to ${grouped(lengths.max)}`),
    ],
    ['First in order', lengths && clipped(shown(summary.min))],
    ['Last in order', lengths && clipped(shown(summary.max))],
  ];
  return markup`<dl>${figures.map(([label, text]) => text && markup`<dt>${label}</dt><dd title="${text}">${text}</dd>`)}</dl>`;
}

export function examplesOf({ examples }: CheckResult, most: number): Markup {
  return markup`<ul class="examples">${examples.slice(0, most).map((example) => markup`<li>${describeFailure(example)}</li>`)}</ul>`;
}

/** `broken` is the field's checks that did not pass. */
export function fieldCard(
  summary: FieldSummary,
  anchor: string,
  findings: readonly Finding[],
  broken: readonly CheckResult[],
): Markup {
  const { name, type, nullCount, emptyCount, valueCount } = summary;
  const missing = valueCount && (nullCount + emptyCount) / valueCount;
  const counts = [
    nullCount > 0 && `${grouped(nullCount)} null`,
    emptyCount > 0 && `${grouped(emptyCount)} empty`,
  ].filter(Boolean);
  const remarks = [
    ...broken.map(
      (check) =>
        markup`<li><span class="${check.status === 'failed' ? 'bad' : 'warn'}">${check.name}: ${check.message}</span>${examplesOf(check, 3)}</li>`,
    ),
    ...findings.map(({ level, message }) => markup`<li class="${level === 'info' ? 'soft' : 'warn'}">${message}</li>`),
  ];
  const needsAttention = broken.length > 0 || findings.some(({ level }) => level === 'warning');
  return markup`<article class="card" id="${anchor}" data-attention="${String(needsAttention)}">
    <header><h3>${name}</h3>${badge(type, 'soft')}</header>
    <div><div class="caption"><span>${percent(missing)} missing</span><span>${counts.join(', ')}</span></div>${track(missing, 'missing')}</div>
    ${chartOf(summary)}${figuresOf(summary)}${remarks.length > 0 && markup`<ul class="remarks">${remarks}</ul>`}
    </article>`;
}
