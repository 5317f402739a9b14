// Turns the figures of a field into what a careful person would remark on.
import {
  compareValues,
  counted,
  grouped,
  isNumeric,
  isTemporal,
  listNames,
  type Occurrences,
  quote,
  textOf,
  type Value,
  whereIs,
} from '@decant/core';
import { percent } from './percent.ts';
import { rounded } from './report/figures.ts';
import type { FieldSummary } from './statistics/summary.ts';

/** Something that stands out in a field's statistics. */
export interface Finding {
  /** Stable, such as `MIXED_TYPES`. */
  readonly code: string;
  /** `info` is a fact that is seldom a fault. */
  readonly level: 'warning' | 'info';
  readonly field: string;
  readonly message: string;
  /** The first few lines (or rows) concerned. */
  readonly lines?: readonly number[];
}

type Remark = Omit<Finding, 'field' | 'level'> & { readonly level?: 'info' };
type Finder = (summary: FieldSummary, unit: string) => Remark[];

const PLACEHOLDER = /^(-?9{3,}(\.9+)?|(0001-01-01|1753-01-01|1899-12-3[01]|1900-01-01|1970-01-01|9999-12-31)(T.*)?)$/;
const TYPE_PLURALS: Readonly<Record<string, string>> = { text: 'text', string: 'text', json: 'arrays or objects' };
/** With fewer rows, a field has outliers by chance. */
const FEWEST_ROWS = 10;

/** As in `id`, `order_id` and `orderId`, but not `paid`. */
export function isKeyName(name: string): boolean {
  return /(^|[_ ])(id|key|uuid|guid|pk|code|sku|no|number)$/i.test(name) || /[a-z]I[Dd]$/.test(name);
}

function show(value: Value | undefined): string {
  return typeof value === 'string' && !/^\d{4}-|^\d\d:/.test(value)
    ? quote(value)
    : textOf(value ?? 'null').slice(0, 60);
}

function pluralOf(type: string): string {
  return TYPE_PLURALS[type] ?? `${type}s`;
}

const emptiness: Finder = ({ valueCount, nullCount, emptyCount, distinctCount, topValues }) => {
  if (valueCount === 0) return [];
  if (nullCount + emptyCount === valueCount) return [{ code: 'EMPTY_FIELD', message: 'It has no values.' }];
  if (distinctCount === 1 && valueCount - nullCount > 1) {
    return [{ code: 'CONSTANT_FIELD', message: `Every value is ${show(topValues[0].value)}.` }];
  }
  if (nullCount === 0 || emptyCount === 0) return [];
  const message = `It has both ${counted(nullCount, 'null')} and ${counted(emptyCount, 'empty string')}.`;
  return [{ code: 'NULL_AND_EMPTY', message }];
};

export function isCandidateKey({
  type,
  valueCount,
  nullCount,
  emptyCount,
  distinctCount,
  distinctExact,
  topValues,
  lengths,
}: FieldSummary): boolean {
  const isKeyLike =
    type === 'integer' || (type === 'string' && (lengths?.max ?? 0) <= 100) || type === 'date' || type === 'binary';
  if (!isKeyLike || valueCount < 2 || nullCount + emptyCount > 0) return false;
  return distinctExact ? distinctCount === valueCount : topValues.length === 0 && distinctCount >= valueCount * 0.993;
}

const candidateKey: Finder = (summary) => {
  if (!isCandidateKey(summary) || (summary.valueCount < FEWEST_ROWS * 3 && !isKeyName(summary.name))) return [];
  const message = summary.distinctExact
    ? 'Every row has a value of its own, so it could be a key.'
    : 'By estimate, every row has a value of its own, so it could be a key. A unique check would prove it.';
  return [{ code: 'CANDIDATE_KEY', level: 'info', message }];
};

function joined(some: readonly Occurrences[]): Occurrences {
  const lines = some.flatMap((each) => each.lines).sort((a, b) => a - b);
  return { count: some.reduce((sum, { count }) => sum + count, 0), lines: lines.slice(0, 5) };
}

const mixedTypes: Finder = ({ storageTypes, textTypes = [] }, unit) => {
  const stored = Object.entries(storageTypes).sort(([, a], [, b]) => b - a);
  if (stored.length > 1) {
    const parts = stored.map(([type, count]) => `${pluralOf(type)} (${grouped(count)})`);
    return [{ code: 'MIXED_TYPES', message: `It mixes ${parts.join(' and ')}.` }];
  }
  const isNumber = (type: string): boolean => isNumeric(type) || type === 'digits';
  const [first] = textTypes;
  const isAlike = (type: string): boolean => type === first.type || (isNumber(type) && isNumber(first.type));
  const alike = textTypes.filter(({ type }) => isAlike(type));
  const others = joined(textTypes.filter(({ type }) => !isAlike(type)));
  if (others.count === 0 || first.type === 'text') return [];
  const share = percent(joined(alike).count / joined(textTypes).count);
  const name = alike.length > 1 || first.type === 'digits' ? 'numbers' : pluralOf(first.type);
  const rest = others.count === 1 ? 'the other is' : `the ${grouped(others.count)} others are`;
  return [
    { code: 'MIXED_TYPES', message: `${share} ${name}; ${rest} on ${whereIs(others, unit)}.`, lines: others.lines },
  ];
};

const untidyText: Finder = ({ padded, caseVariants = [], markers = [], lengths }, unit) => {
  const remarks: Remark[] = [];
  if (padded?.count) {
    const message = `Spaces stand before or after ${counted(padded.count, 'value')} (${whereIs(padded, unit)}).`;
    remarks.push({ code: 'STRAY_SPACES', message, lines: padded.lines });
  }
  if (caseVariants.length > 0) {
    const groups = caseVariants.slice(0, 3).map((group) => group.slice(0, 4).map(quote).join(' and '));
    remarks.push({ code: 'CASE_VARIANTS', message: `Some values differ only by case: ${groups.join('; ')}.` });
  }
  // Among two-letter codes, NA is Namibia.
  const suspects = markers.filter(({ value }) => value !== 'NA' || lengths?.max !== 2);
  if (suspects.length > 0) {
    const count = counted(
      suspects.reduce((sum, each) => sum + each.count, 0),
      'value',
    );
    const message = `${listNames(suspects.map(({ value }) => String(value)))} may stand for a missing value (${count}).`;
    remarks.push({ code: 'PLACEHOLDER', message });
  }
  return remarks;
};

/** An extreme that looks made up is a placeholder if it lies far from the rest, or is far commoner than they are. */
const extremes: Finder = (summary, unit) => {
  const { type, outliers, quantiles, quantilesExact, valueCount, nullCount, distinctCount } = summary;
  const filled = valueCount - nullCount;
  if (!outliers || !quantiles) return [];
  const ends = [
    { value: summary.min, at: summary.atMin, count: outliers.below, side: 'below', fence: outliers.lowFence },
    { value: summary.max, at: summary.atMax, count: outliers.above, side: 'above', fence: outliers.highFence },
  ];
  return ends.flatMap(({ value, at, count, side, fence }): Remark[] => {
    if (value === null || !at) return [];
    const isCommon = at.count > 2 && at.count > ((filled - at.count) / (distinctCount - 1)) * 5;
    const isAlone =
      quantiles.p50 !== null && compareValues(value, quantiles.p50, isTemporal(type) ? type : 'decimal') !== 0;
    if (
      PLACEHOLDER.test(textOf(value)) &&
      (count > 0 || isCommon || (filled < FEWEST_ROWS && isAlone && /^(-|\d+-)/.test(textOf(value))))
    ) {
      const message = `${show(value)} may stand for a missing value (${whereIs(at, unit)}).`;
      return [{ code: 'PLACEHOLDER', message, lines: at.lines }];
    }
    // Many values far out are a long tail, not errors.
    if (count === 0 || filled < FEWEST_ROWS || count > Math.max(2, filled / 100)) return [];
    const subject = `${quantilesExact ? '' : 'About '}${counted(count, 'value')} ${count === 1 ? 'lies' : 'lie'}`;
    const message = `${subject} far ${side} the rest, beyond ${rounded(fence)}. The furthest is ${show(value)} (${whereIs(at, unit)}).`;
    return [{ code: 'OUTLIERS', level: 'info', message, lines: at.lines }];
  });
};

const notFinite: Finder = ({ notFinite: seen }, unit) =>
  seen ? [{ code: 'NOT_FINITE', message: `NaN or infinity is on ${whereIs(seen, unit)}.`, lines: seen.lines }] : [];

/** `unit` is what the source's positions count: `line` or `row`. */
export function findingsOf(summary: FieldSummary, unit = 'row'): Finding[] {
  return [emptiness, candidateKey, mixedTypes, untidyText, extremes, notFinite]
    .flatMap((find) => find(summary, unit))
    .map((remark) => ({ level: 'warning', field: summary.name, ...remark }));
}
