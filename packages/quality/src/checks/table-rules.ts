// The rules about a table as a whole, and about whole records.
import {
  comparableTime,
  counted,
  type DataRecord,
  type JsonObject,
  listNames,
  messageOf,
  namesOf,
  secondsIn,
  textOf,
} from '@decant/core';
import { percent } from '../percent.ts';
import type { CellReader, Readers } from './cells.ts';
import type { Check } from './check.ts';
import { missingRows } from './field-rules.ts';
import type { Rule } from './rule.ts';

export function columnsRule(readers: Readers, wanted: readonly string[], match: Check['fieldsMatch'] = 'equal'): Rule {
  const indexes = wanted.map((name) => readers.indexOf(name));
  const found = new Set(indexes);
  const missing = wanted.filter((_, place) => indexes[place] === undefined);
  const extra = namesOf(readers.fields).filter((_, index) => !found.has(index));
  const mayLack = match === 'superset' || (match === 'partial' && missing.length < wanted.length);
  const isReordered = missing.length + extra.length === 0 && indexes.some((index, place) => index !== place);
  const faults = [
    missing.length > 0 && !mayLack && `It lacks ${listNames(missing)}.`,
    extra.length > 0 &&
      match !== 'subset' &&
      match !== 'partial' &&
      `It also has ${listNames(extra)}; fieldsMatch: subset allows that.`,
    match === 'exact' && isReordered && 'They are in another order; fieldsMatch: equal allows that.',
  ];
  return {
    rule: 'columns',
    name: 'the fields are as listed',
    fields: [],
    conclude: () => faults.filter(Boolean).join(' ') || undefined,
  };
}

export function rowCountRule({ min, max }: NonNullable<Check['rowCount']>): Rule {
  const limits = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  return {
    rule: 'rowCount',
    name: `the row count is ${limits.join(' and ')}`,
    fields: [],
    conclude: (count) =>
      count >= (min ?? 0) && count <= (max ?? count) ? undefined : `It has ${counted(count, 'row')}.`,
  };
}

export function nullRatioRule(reader: CellReader, most: number): Rule {
  let nulls = 0;
  return {
    rule: 'maxNullRatio',
    name: `${reader.name} is at most ${percent(most)} missing`,
    fields: [reader.name],
    remembers: true,
    test(batch) {
      nulls += missingRows(reader, batch).length;
    },
    conclude: (count) =>
      nulls / count > most ? `It is missing in ${counted(nulls, 'row')} (${percent(nulls / count)}).` : undefined,
  };
}

/** Times with no zone are taken as UTC, and a date lasts to the end of its day. */
export function freshnessRule(own: CellReader, maxAge: string): Rule {
  const reader = own.field.type === 'date' || own.field.type === 'datetime' ? own : own.as('timestamp');
  const { type } = reader.field;
  let newest = '';
  return {
    rule: 'maxAge',
    name: `the newest ${reader.name} is at most ${maxAge} old`,
    fields: [reader.name],
    remembers: true,
    test(batch) {
      for (const value of reader.read(batch).values) {
        const time = value === null ? '' : type === 'timestamp' ? comparableTime(textOf(value), type) : textOf(value);
        if (time > newest) newest = time;
      }
    },
    conclude() {
      const earliest = new Date(Date.now() - (secondsIn(maxAge) ?? 0) * 1000).toISOString();
      if (newest === '') return 'It holds no dates or times.';
      return newest >= earliest.slice(0, type === 'date' ? 10 : 19) ? undefined : `The newest is ${newest}.`;
    },
  };
}

export function predicateRule(where: (record: DataRecord) => boolean, field?: string): Rule {
  const problemWith = (record: DataRecord): string | undefined => {
    try {
      const outcome: unknown = where(record);
      if (!(outcome instanceof Promise)) return outcome ? undefined : 'The record does not meet it.';
      // A promise is truthy, so a check that gave one could never fail.
      outcome.catch(() => {});
      return 'The check gave a promise, but must give true or false.';
    } catch (error) {
      return `The check threw: ${messageOf(error)}`;
    }
  };
  return {
    rule: 'where',
    name: `every record meets ${String(where).replace(/\s+/g, ' ').slice(0, 80)}`,
    fields: field === undefined ? [] : [field],
    test(batch, fail) {
      batch.records().forEach((record, row) => {
        const problem = problemWith(record);
        if (problem) fail(row, field === undefined ? (record as JsonObject) : record[field], problem);
      });
    },
  };
}
