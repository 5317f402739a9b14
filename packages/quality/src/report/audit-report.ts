import { grouped } from '@decant/core';
import type { Audit } from '../audit.ts';
import type { CheckResult } from '../checks/check.ts';
import { percent } from '../percent.ts';
import { examplesOf, fieldCard } from './field-card.ts';
import { type Content, type Markup, markup } from './markup.ts';
import { badge, noticesSection, page, type Tone, tableSection, tiles } from './page.ts';

const TONES: Readonly<Record<CheckResult['status'], Tone>> = {
  failed: 'bad',
  warned: 'warn',
  rejected: 'warn',
  tolerated: 'good',
  passed: 'good',
};

const FILTER_SCRIPT = `
const [search, attention] = document.querySelectorAll('.tools input');
const filter = () => {
  for (const card of document.querySelectorAll('.card')) {
    const name = card.querySelector('h3').textContent.toLowerCase();
    card.hidden = !name.includes(search.value.toLowerCase()) || (attention.checked && card.dataset.attention === 'false');
  }
};
search.oninput = attention.oninput = filter;
for (const link of document.querySelectorAll('a')) link.onclick = () => { search.value = ''; attention.checked = false; filter(); };
`;

function summaryOf({ rowCount, fields, findings, checks, passed, badRows }: Audit): Content {
  const missing = fields.reduce((sum, { nullCount, emptyCount }) => sum + nullCount + emptyCount, 0);
  const warnings = findings.filter(({ level }) => level === 'warning').length;
  const passedCount = checks.filter((check) => check.passed).length;
  return tiles([
    ['Rows', grouped(rowCount)],
    ['Fields', grouped(fields.length)],
    ['Cells missing', percent(missing && missing / (rowCount * fields.length))],
    ['Findings to review', grouped(warnings), warnings > 0 ? 'warn' : 'good'],
    badRows.count > 0 && ['Unreadable rows', grouped(badRows.count), 'bad'],
    checks.length > 0 && [
      'Checks passed',
      `${passedCount} of ${checks.length}`,
      passed ? (passedCount < checks.length ? 'warn' : 'good') : 'bad',
    ],
  ]);
}

function checksSection(checks: readonly CheckResult[]): Content {
  const order = Object.keys(TONES);
  const remarkable = checks
    .filter(({ status }) => status !== 'passed')
    .sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  const rows = remarkable.map(
    (check) =>
      markup`<tr><td class="tight">${badge(check.status, TONES[check.status])}</td><td class="name">${check.name}</td><td>${check.message}${examplesOf(check, 3)}</td></tr>`,
  );
  const rest = checks.filter(({ status }) => status === 'passed').map(({ name }) => markup`<li>${name}</li>`);
  const passedRow = markup`<tr><td class="tight">${badge('passed', 'good')}</td><td colspan="2"><details><summary>${rest.length} with no failing rows</summary><ul class="examples">${rest}</ul></details></td></tr>`;
  return tableSection('Checks', ['Outcome', 'Rule', 'Details'], rest.length > 0 ? [...rows, passedRow] : rows);
}

function groupedBy<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) groups.set(key, [...(groups.get(key) ?? []), item]);
  return groups;
}

function anchorOf(index: number): string {
  return `field-${index + 1}`;
}

function cardsOf({ fields, findings, checks }: Audit): Markup {
  const findingsOf = groupedBy(findings, ({ field }) => [field]);
  const brokenOf = groupedBy(checks, (check) => (check.passed ? [] : check.fields));
  const cards = fields.map((summary, index) =>
    fieldCard(summary, anchorOf(index), findingsOf.get(summary.name) ?? [], brokenOf.get(summary.name) ?? []),
  );
  return markup`<div class="cards">${cards}</div>`;
}

/** The report's headline figures and charts, as HTML for a page that has `REPORT_STYLE`. */
export function auditCharts(audit: Audit): string {
  return markup`${summaryOf(audit)}${cardsOf(audit)}`.text;
}

/** An audit as one self-contained HTML page. */
export function auditReport(audit: Audit): string {
  const { fields, findings, checks } = audit;
  const anchors = new Map(fields.map(({ name }, index) => [name, anchorOf(index)]));
  const findingRows = [...findings]
    .sort((a, b) => Number(a.level === 'info') - Number(b.level === 'info'))
    .map(
      ({ level, field, message }) =>
        markup`<tr><td class="tight">${level === 'info' ? badge('note', 'soft') : badge('review', 'warn')}</td><td class="name"><a href="#${anchors.get(field)}">${field}</a></td><td>${message}</td></tr>`,
    );
  const hasEstimates = fields.some((each) => !each.distinctExact || each.quantilesExact === false);
  const body = markup`${summaryOf(audit)}${checksSection(checks)}${tableSection('Findings', ['', 'Field', 'Finding'], findingRows)}
    <h2>Fields</h2>
    <div class="tools"><input type="search" placeholder="Find a field" aria-label="Find a field">
    <label><input type="checkbox"> Only those to review</label>${hasEstimates && markup`<span class="soft">≈ marks an estimate</span>`}</div>
    ${cardsOf(audit)}${noticesSection(audit.notices)}`;
  return page('Data audit', audit.dataset, body, FILTER_SCRIPT);
}
