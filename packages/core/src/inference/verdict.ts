import { type Field, type FieldType, isNumeric, isTemporal } from '../field.ts';
import type { Notice } from '../notice.ts';
import { TIME_TYPES } from '../spelling/plain.ts';
import { counted, quote, shellWord } from '../wording.ts';
import { type Evidence, FEW_VALUES, type Kind } from './evidence.ts';
import type { Surroundings } from './number-evidence.ts';
import { type Obstacle, Tally } from './tally.ts';

/** The type that a column's evidence supports. */
export interface Verdict {
  readonly field: Field;
  readonly reason: string;
  /** Its cells of text need no conversion. */
  readonly isPlain: boolean;
  /** The store has seen to it that the values keep to the field's limits. */
  readonly isDeclared?: boolean;
  /** The store declares it as text, but it is pinned to JSON. */
  readonly holdsJsonText?: boolean;
  readonly notices: readonly Notice[];
}

export interface Setting extends Surroundings {
  readonly unit: string;
}

/** Kinds that can share a column of untyped text. A date alone is midnight beside dates with times. */
const FAMILIES: readonly (readonly Kind[])[] = [['number'], ['boolean'], ['date', 'datetime'], ['timestamp'], ['time']];

function asText(name: string, reason: string, notices: Notice[] = []): Verdict {
  return { field: { name, type: 'string', inferred: true }, reason, isPlain: true, notices };
}

function keptAsText(name: string, { values, because, pins, expected }: Obstacle, unit: string): Verdict {
  const reason = `${because} (${values.cite(unit)})`;
  const options = pins.map((pin) => `--type ${shellWord(`${name}=${pin}`)}`).join(' or ');
  const message = `${quote(name)} stays text, because ${reason}.${options && ` To convert it, use ${options}.`}`;
  return asText(
    name,
    reason,
    expected ? [] : [{ code: 'KEPT_AS_TEXT', message, field: name, lines: values.positions }],
  );
}

/** Size, unit and spelling of a column, if it is read as this type. */
export function traitsOf(evidence: Evidence, type: FieldType, surroundings: Surroundings): Partial<Field> {
  const mark = evidence.numbers.markIn(surroundings);
  const missingValues = [...evidence.markers.keys()];
  return {
    ...(isNumeric(type) && mark && evidence.numbers.traitsWith(mark)),
    ...(isTemporal(type) && evidence.times.traitsOf(type)),
    ...(missingValues.length > 0 && { missingValues }),
  };
}

export function markerNotices(name: string, evidence: Evidence, unit: string): Notice[] {
  return [...evidence.markers].map(([marker, seen]) => ({
    code: 'MISSING_MARKER',
    message: `In ${quote(name)}, ${quote(marker)} is read as null (${counted(seen.count, 'value')}, on ${seen.describe(unit)}).`,
    field: name,
    lines: seen.positions,
  }));
}

function reasonFor({ type, spelling = {}, unit }: Field): string {
  const details = [
    spelling.decimalMark === ',' && 'with a decimal comma',
    spelling.groupMark && `grouped by ${quote(spelling.groupMark)}`,
    unit && `in ${unit}`,
    spelling.order && (spelling.order === 'dmy' ? 'day first' : 'month first'),
    spelling.pattern && `spelt ${spelling.pattern}`,
  ];
  return [`every value is ${type === 'integer' ? 'an' : 'a'} ${type}`, ...details.filter(Boolean)].join(', ');
}

function converted(name: string, evidence: Evidence, type: FieldType, setting: Setting, isPlain: boolean): Verdict {
  const field: Field = { name, type, inferred: true, ...traitsOf(evidence, type, setting) };
  return { field, reason: reasonFor(field), isPlain, notices: markerNotices(name, evidence, setting.unit) };
}

function judgeText(name: string, evidence: Evidence, setting: Setting): Verdict {
  const { kinds, numbers, times } = evidence;
  const countOf = (family: readonly Kind[]): number => family.reduce((sum, kind) => sum + kinds[kind].count, 0);
  const family = FAMILIES.reduce((best, other) => (countOf(other) > countOf(best) ? other : best));
  const odd = Tally.sum(Object.entries(kinds).flatMap(([kind, seen]) => (family.includes(kind as Kind) ? [] : [seen])));
  if (odd.count > countOf(family) || (odd.count > FEW_VALUES && odd.count * 20 > evidence.valueCount)) {
    return asText(name, `it holds text, such as ${quote((kinds.text.count > 0 ? kinds.text : odd).example ?? '')}`);
  }
  const kind = family.findLast((member) => kinds[member].count > 0);
  const mark = numbers.markIn(setting) ?? '.';
  const type = kind === 'number' ? numbers.typeWith(mark) : (kind as FieldType);
  const obstacle = kind === 'number' ? numbers.obstacleIn(setting) : times.obstacleFor(type);
  if (odd.count > 0 && !obstacle?.expected) {
    const because = `${counted(odd.count, 'value')} of ${evidence.valueCount} ${odd.count === 1 ? 'is' : 'are'} not of type ${type}`;
    return keptAsText(name, { values: odd, because, pins: obstacle?.pins ?? [type] }, setting.unit);
  }
  if (obstacle) return keptAsText(name, obstacle, setting.unit);
  const isUniform = countOf(family) === kinds[kind ?? 'text'].count;
  return converted(name, evidence, type, setting, evidence.isPlain && isUniform);
}

function judgeValues(name: string, evidence: Evidence, setting: Setting): Verdict {
  const { kinds, numbers } = evidence;
  const seen = (Object.keys(kinds) as Kind[]).filter((kind) => kinds[kind].count > 0);
  const allAmong = (...allowed: Kind[]): boolean => seen.every((kind) => allowed.includes(kind));
  const [first] = seen;
  // A glob may mix typed files with untyped ones, whose doubts still count.
  const isNumbers = first === 'number' && !numbers.obstacleIn(setting);
  if (isNumbers && allAmong('number', 'notFinite')) {
    // JSON has no NaN or Infinity, so they are written as strings among the numbers.
    const type = seen.length === 1 ? numbers.typeWith('.') : numbers.checksDoubles ? 'float' : 'decimal';
    return converted(name, evidence, type, setting, evidence.isPlain && seen.length === 1);
  }
  const isOwnType =
    first === 'boolean' || first === 'binary' || (isTemporal(first) && !evidence.times.obstacleFor(first));
  if (seen.length === 1 && isOwnType) return converted(name, evidence, first as FieldType, setting, evidence.isPlain);
  if (allAmong('text', 'notFinite', ...TIME_TYPES)) return asText(name, 'its values are strings');
  const scalars = !seen.includes('nested');
  return {
    field: { name, type: 'json', inferred: true, ...(scalars && { scalars }) },
    reason: scalars ? 'its values are of several types' : 'it holds arrays or objects',
    isPlain: false,
    notices: [],
  };
}

/** A column gets a type only if every value converts without loss. */
export function judge(name: string, evidence: Evidence, setting: Setting): Verdict {
  if (evidence.valueCount === 0) {
    return asText(name, evidence.markers.size > 0 ? 'it holds only markers, which are text here' : 'it has no values');
  }
  if (evidence.isFormattedAsText) return asText(name, 'its cells are formatted as text');
  return evidence.hasTypedCells ? judgeValues(name, evidence, setting) : judgeText(name, evidence, setting);
}
