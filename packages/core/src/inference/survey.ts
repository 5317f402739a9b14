import type { RawBatch } from '../batch/raw-batch.ts';
import type { UntypedField } from '../contracts/table.ts';
import { type Field, isNumeric, isTemporal } from '../field.ts';
import { LIMITS, tooManyFields } from '../limits.ts';
import type { Notice } from '../notice.ts';
import { MISSING_MARKERS } from '../spelling/markers.ts';
import { counted } from '../wording.ts';
import { Evidence, type EvidenceState } from './evidence.ts';
import type { Pins } from './pins.ts';
import { Typing } from './typing.ts';
import { judge, markerNotices, type Setting, traitsOf, type Verdict } from './verdict.ts';

export interface SurveyOptions {
  readonly pins: Pins;
  /** The fields, where the store declares them. */
  readonly declared?: readonly (Field | UntypedField)[];
  readonly nulls?: readonly string[];
  /** Only these columns are wanted. */
  readonly select?: readonly string[];
}

/** What a survey has seen, in a form that survives structured cloning. */
export interface SurveyState {
  readonly columns: readonly (readonly [name: string, EvidenceState])[];
  readonly optional: ReadonlySet<string>;
  readonly unit: string | undefined;
}

function judgePinned(pin: Field, evidence: Evidence, setting: Setting): Verdict {
  const inferred = judge(pin.name, evidence, setting);
  // Table Schema has one type for times with and without a zone.
  const type = pin.type === 'datetime' && inferred.field.type === 'timestamp' ? 'timestamp' : pin.type;
  const converts = isNumeric(type) || isTemporal(type) || type === 'boolean';
  const { spelling, unit, missingValues } = converts ? traitsOf(evidence, type, setting) : pin;
  // The column's own evidence settles only what the pin leaves open.
  const { order, decimalMark = evidence.numbers.markIn(setting) } = spelling ?? {};
  const settled = isNumeric(type) ? decimalMark && { decimalMark } : order && { order };
  const field: Field = {
    ...(unit && { unit }),
    ...(missingValues && { missingValues }),
    ...pin,
    type,
    ...(settled && { spelling: { ...settled, ...pin.spelling } }),
  };
  const isPlain = inferred.isPlain && inferred.field.type === type && !pin.spelling && !pin.missingValues;
  const notices = converts ? markerNotices(pin.name, evidence, setting.unit) : [];
  return { field, reason: 'pinned', isPlain, notices };
}

/** Looks at every value of a source, and then decides its fields. */
export class Survey {
  readonly #options: SurveyOptions;
  readonly #columns = new Map<string, Evidence>();
  readonly #optional = new Set<string>();
  readonly #declared = new Map<string, Field>();
  readonly #untyped = new Map<string, UntypedField>();
  #unit: string | undefined;

  constructor(options: SurveyOptions) {
    this.#options = options;
    for (const field of options.declared ?? []) {
      this.#evidenceFor(field.name);
      if (field.type) this.#declared.set(field.name, field);
      else this.#untyped.set(field.name, field);
    }
  }

  /** The store has declared every field, so there is no need to look. */
  get isComplete(): boolean {
    return this.#options.declared?.every(({ name }) => !this.#needsEvidence(name)) ?? false;
  }

  #needsEvidence(name: string): boolean {
    return !this.#declared.has(name) && (this.#options.select?.includes(name) ?? true);
  }

  observe({ names, columns, positions, origin, optional = [] }: RawBatch): void {
    this.#unit = origin.unit;
    for (const name of optional) this.#optional.add(name);
    names.forEach((name, index) => {
      const evidence = this.#evidenceFor(name);
      if (this.#needsEvidence(name)) evidence.observe(columns[index], positions);
    });
  }

  state(): SurveyState {
    const columns = [...this.#columns].map(([name, evidence]) => [name, evidence.state()] as const);
    return { columns, optional: this.#optional, unit: this.#unit };
  }

  /** Takes in the survey of the next part, if that gives just what observing it would. If not, it has to be observed. */
  merge({ columns, optional, unit }: SurveyState): boolean {
    if (columns.some(([name, later]) => this.#columns.get(name)?.canMerge(later) === false)) return false;
    for (const [name, later] of columns) this.#evidenceFor(name).merge(later);
    for (const name of optional) this.#optional.add(name);
    this.#unit = unit ?? this.#unit;
    return true;
  }

  #evidenceFor(name: string): Evidence {
    let evidence = this.#columns.get(name);
    if (!evidence) {
      if (this.#columns.size >= LIMITS.fields) throw tooManyFields();
      const pin = this.#options.pins.for(name);
      const markers = pin?.missingValues ?? this.#options.nulls ?? MISSING_MARKERS;
      evidence = new Evidence(markers, pin !== undefined && pin.type !== 'string');
      this.#columns.set(name, evidence);
    }
    return evidence;
  }

  conclude(delimiter?: string): Typing {
    const { pins, select } = this.#options;
    const marks = new Set(
      [...this.#columns.values()].map((column) => (column.isText ? undefined : column.numbers.provenMark)),
    );
    const pointIsUsual = !marks.has(',') && (delimiter !== ';' || marks.has('.'));
    const setting = { unit: this.#unit ?? 'line', pointIsUsual, commaDelimited: delimiter === ',' };
    const verdicts: Verdict[] = [];
    const unused: string[] = [];
    for (const [name, evidence] of this.#columns) {
      const pin = pins.for(name);
      const own = this.#declared.get(name);
      const isEmpty = evidence.valueCount + evidence.markers.size === 0 && !select?.includes(name);
      if (isEmpty && this.#optional.has(name) && !pin) unused.push(name);
      else if (own) verdicts.push(judgeDeclared(own, pin));
      else {
        const verdict = pin ? judgePinned(pin, evidence, setting) : judge(name, evidence, setting);
        verdicts.push({ ...verdict, field: { ...this.#untyped.get(name), ...verdict.field } });
      }
    }
    const names = [...this.#columns.keys()];
    if (names.length === 0) verdicts.push(...pins.schema.map((field) => judgeDeclared(field, field)));
    else pins.checkAgainst(names);
    const notices = marginNotices(unused, names);
    if (verdicts.length === 0)
      notices.push({ code: 'EMPTY_SOURCE', message: 'The source is empty: it has no fields.' });
    return new Typing(verdicts, names, select, notices);
  }
}

/** An object that was expanded leaves an empty column behind too, which is nothing to report. */
function marginNotices(unused: readonly string[], names: readonly string[]): Notice[] {
  const parents = new Set(names.flatMap((name) => [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index))));
  const count = unused.filter((name) => !parents.has(name)).length;
  const message = `Left out ${counted(count, 'column')} beside the table, with no name and no values.`;
  return count > 0 ? [{ code: 'BLANK_COLUMNS_SKIPPED', message }] : [];
}

function judgeDeclared(own: Field, pin?: Field): Verdict {
  const { nullable, primaryKey, label, description, unit } = own;
  const field = pin ? { nullable, primaryKey, label, description, unit, ...pin } : own;
  const holdsJsonText = own.type === 'string' && pin?.type === 'json';
  const reason = pin ? 'pinned' : 'declared by the store';
  return { field, reason, isPlain: false, isDeclared: !pin, holdsJsonText, notices: [] };
}
