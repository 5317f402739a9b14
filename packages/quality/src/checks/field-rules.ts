// The rules that judge each value of one field alone.
import {
  type BadCell,
  type Batch,
  compareValues,
  converterFor,
  counted,
  type Field,
  isNumeric,
  isPlainObject,
  isTemporal,
  messageOf,
  quote,
  RunError,
  stringifyJson,
  textOf,
  type Value,
  ValueColumn,
} from '@decant/core';
import { canonicalText } from '../canonical.ts';
import { CellReader } from './cells.ts';
import type { Check } from './check.ts';
import type { Rule } from './rule.ts';

type Present = NonNullable<Value>;

const BOUNDS = {
  minimum: { words: 'at least', holds: (order: number) => order >= 0 },
  maximum: { words: 'at most', holds: (order: number) => order <= 0 },
  exclusiveMinimum: { words: 'above', holds: (order: number) => order > 0 },
  exclusiveMaximum: { words: 'below', holds: (order: number) => order < 0 },
};
const matching = (pattern: RegExp) => (value: Present) => pattern.test(textOf(value));
/** What Table Schema's types and formats demand beyond the Decant type that holds them. */
const FORMS: Readonly<Record<string, ((value: Present) => boolean) | undefined>> = {
  object: isPlainObject,
  geojson: isPlainObject,
  array: Array.isArray,
  year: matching(/^-?\d{1,4}$/),
  yearmonth: matching(/^\d{4}-(0[1-9]|1[0-2])$/),
  duration: matching(/^-?P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$/),
  geopoint: matching(/^\D*?-?\d+(\.\d+)?"?,\D*?-?\d+(\.\d+)?\D*$/),
  email: matching(/^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/),
  uuid: matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i),
  uri: (value) => URL.canParse(textOf(value)),
};

/** A rule that every value must meet. Nulls pass. So do misfits, unless the rule had to choose the type itself. */
function eachValue(
  rule: string,
  own: CellReader,
  reader: CellReader,
  demand: string,
  holds: (value: Present) => boolean,
): Rule {
  return {
    rule,
    name: `${reader.name} is ${demand}`,
    fields: [reader.name],
    test(batch, fail) {
      const { values, misfits } = reader.read(batch);
      if (reader !== own) for (const { row, value = null, reason } of misfits) fail(row, value, reason);
      for (let row = 0; row < values.length; row++) {
        const value = values[row];
        if (value !== null && !holds(value))
          fail(row, value, `${typeof value === 'number' ? value : quote(textOf(value))} is not ${demand}.`);
      }
    },
  };
}

function typeRule(reader: CellReader, { type = 'any', format = '' }: Check): Rule {
  const form = type === 'string' && Object.hasOwn(FORMS, format) ? format : type;
  const holds = FORMS[form];
  const rule = eachValue('type', reader, reader, `of type ${form}`, holds ?? (() => true));
  return {
    ...rule,
    test(batch, fail) {
      for (const { row, value = null, reason } of reader.read(batch).misfits) fail(row, value, reason);
      if (holds) rule.test?.(batch, fail);
    },
  };
}

export function missingRows(reader: CellReader, batch: Batch): number[] {
  if (!reader.read(batch).mayHaveNulls) return [];
  const { values, misfits } = reader.read(batch);
  const present = new Set(misfits.map(({ row }) => row));
  const rows: number[] = [];
  for (let row = values.indexOf(null); row >= 0; row = values.indexOf(null, row + 1))
    if (!present.has(row)) rows.push(row);
  return rows;
}

function requiredRule(reader: CellReader): Rule {
  return {
    rule: 'required',
    name: `${reader.name} is required`,
    fields: [reader.name],
    test(batch, fail) {
      for (const row of missingRows(reader, batch)) fail(row, null, 'The value is missing.');
    },
  };
}

function invalid(rule: string, field: string, reason: string): RunError {
  return new RunError('INVALID_OPTION', `The check's ${rule} can't be used: ${reason}`, { field });
}

/** Values from the checks, as the field's type. Those that are not of it are null. */
function literals(
  values: readonly Value[],
  { name, type, spelling }: Field,
  misfits: BadCell[] = [],
): readonly Value[] {
  if (type === 'json') return values;
  const field: Field = isNumeric(type)
    ? { name, type: 'decimal' }
    : { name, type, inferred: true, spelling: { ...spelling, utc: type === 'timestamp' } };
  return converterFor(field)(new ValueColumn(values), misfits).values();
}

function enumRule(reader: CellReader, allowed: readonly Value[]): Rule {
  const { type } = reader.field;
  const texts = new Set(
    literals(allowed, reader.field).map((value) => (value === null ? null : canonicalText(value, type))),
  );
  const listed = allowed.slice(0, 8).map((value) => stringifyJson(value));
  const demand = `one of ${listed.join(', ')}${allowed.length > listed.length ? ', …' : ''}`;
  return eachValue('enum', reader, reader, demand, (value) => texts.has(canonicalText(value, type)));
}

function patternRule(reader: CellReader, pattern: string): Rule {
  try {
    // Escapes such as \- are common in Table Schemas, but in Unicode mode only those that are needed are allowed.
    const strict = pattern.replace(/\\(.)/gs, (all, next: string) =>
      /[^\w^$\\.*+?()[\]{}|/]/.test(next) ? `\\u{${next.codePointAt(0)?.toString(16)}}` : all,
    );
    return eachValue(
      'pattern',
      reader,
      reader.as('string'),
      `like ${pattern}`,
      matching(new RegExp(`^(?:${strict})$`, 'u')),
    );
  } catch (error) {
    throw invalid('pattern', reader.name, messageOf(error));
  }
}

function boundRule(own: CellReader, rule: keyof typeof BOUNDS, bound: number | string): Rule {
  const { type: ownType } = own.field;
  // A few bad values make text of a column of numbers or dates, which must not then be compared as text.
  const byBound = typeof bound === 'number' ? 'decimal' : /^\d{4}-\d\d-\d\d/.test(bound) ? 'timestamp' : 'string';
  const reader = isNumeric(ownType) || isTemporal(ownType) ? own : own.as(byBound);
  const { type } = reader.field;
  const misfits: BadCell[] = [];
  const [limit] = literals([bound], reader.field, misfits);
  if (limit === null) throw invalid(rule, own.name, misfits[0]?.reason ?? 'It is empty.');
  const { words, holds } = BOUNDS[rule];
  return eachValue(
    rule,
    own,
    reader,
    `${words} ${bound}`,
    (value) => !Number.isNaN(value) && holds(compareValues(value, limit, type)),
  );
}

function lengthOf(value: Present): number {
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  return isPlainObject(value) ? Object.keys(value).length : textOf(value).replace(/[\udc00-\udfff]/g, '').length;
}

function lengthRule(own: CellReader, rule: 'minLength' | 'maxLength', length: number): Rule {
  const { type } = own.field;
  const reader = type === 'json' || type === 'binary' ? own : own.as('string');
  const { words, holds } = BOUNDS[rule === 'minLength' ? 'minimum' : 'maximum'];
  const demand = `${words} ${counted(length, { json: 'item', binary: 'byte' }[type as string] ?? 'character')} long`;
  return eachValue(rule, own, reader, demand, (value) => holds(lengthOf(value) - length));
}

function jsonSchemaRule(own: CellReader, schema: Readonly<Record<string, unknown>>): Rule {
  let accepts: ((value: unknown) => boolean) | undefined;
  const rule = eachValue(
    'jsonSchema',
    own,
    own.as('json'),
    'valid under its JSON Schema',
    (value) => accepts?.(value) ?? false,
  );
  return {
    ...rule,
    async test(batch, fail) {
      if (!accepts) {
        const { z } = await import('zod');
        try {
          const validator = z.fromJSONSchema(schema);
          accepts = (value) => validator.safeParse(value).success;
        } catch (error) {
          throw invalid('jsonSchema', own.name, messageOf(error));
        }
      }
      rule.test?.(batch, fail);
    },
  };
}

/** The rules of a check, for batches that hold this field alone, already of its type. */
export function rulesOfField(field: Field, check: Check): Rule[] {
  return fieldRules(new CellReader(field, 0, field), check);
}

export function fieldRules(reader: CellReader, check: Check): Rule[] {
  const bounds = Object.keys(BOUNDS) as (keyof typeof BOUNDS)[];
  const rules = [
    check.type !== undefined && check.type !== 'any' && typeRule(reader, check),
    check.required && requiredRule(reader),
    check.enum && enumRule(reader, check.enum),
    check.pattern !== undefined && patternRule(reader, check.pattern),
    ...bounds.map((rule) => check[rule] !== undefined && boundRule(reader, rule, check[rule])),
    ...(['minLength', 'maxLength'] as const).map(
      (rule) => check[rule] !== undefined && lengthRule(reader, rule, check[rule]),
    ),
    check.jsonSchema && jsonSchemaRule(reader, check.jsonSchema),
  ];
  return rules.filter((rule) => typeof rule === 'object');
}
