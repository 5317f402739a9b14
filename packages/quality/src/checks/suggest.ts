import { given } from '@decant/core';
import type { Audit } from '../audit.ts';
import { isCandidateKey, isKeyName } from '../findings.ts';
import type { FieldSummary } from '../statistics/summary.ts';
import type { Check, CheckedField, ChecksDocument } from './check.ts';

/** With fewer rows than this, what holds of all of them may well be chance. */
const ENOUGH_ROWS = 100;

function isKey(summary: FieldSummary): boolean {
  return isKeyName(summary.name) && isCandidateKey(summary);
}

/** What is likely but not sure of tomorrow's values, and so worth a warning. */
function habitsOf({
  name,
  type,
  valueCount,
  nullCount,
  distinctValues,
  topValues,
  min,
  patterns = [],
}: FieldSummary): Check[] {
  const filled = valueCount - nullCount;
  if (filled < ENOUGH_ROWS) return [];
  const isCategories =
    type === 'string' &&
    distinctValues &&
    topValues.every(({ count, value }) => count >= 10 && !String(value).endsWith('…'));
  const digitsOnly = patterns.length === 1 && patterns[0].count === filled && /^9+$/.test(patterns[0].pattern);
  const habits: (Check | false | null)[] = [
    isCategories && distinctValues.length > 1 && { enum: distinctValues.map(String).sort() },
    !isCategories && digitsOnly && { pattern: `[0-9]{${patterns[0].pattern.length}}` },
    typeof min === 'number' && min >= 0 && !isKeyName(name) && { minimum: 0 },
  ];
  return habits.flatMap((habit) => (habit ? [{ field: name, ...habit, severity: 'warning' }] : []));
}

/** A starting set of checks: those that the audited data meets, and that later data of the same kind should too. */
export function suggestChecks({ schema, fields: summaries, rowCount }: Audit): ChecksDocument {
  const key = schema.primaryKey ?? summaries.find(isKey)?.name;
  const fields = schema.fields.map(
    ({ name, type, format, decimalChar, groupChar, missingValues, constraints, decant }, index): CheckedField => {
      const { nullCount, emptyCount, valueCount, markers = [] } = summaries[index];
      const isFilled = nullCount + emptyCount + markers.length === 0 && rowCount >= ENOUGH_ROWS;
      const mayGetFractions = type === 'integer' && rowCount < ENOUGH_ROWS && !isKeyName(name);
      return given({
        name,
        type: nullCount === valueCount || type === 'any' ? undefined : mayGetFractions ? 'number' : type,
        format,
        decimalChar,
        groupChar,
        missingValues,
        decant: decant?.order && { order: decant.order },
        constraints: isFilled || (constraints?.required && emptyCount === 0) ? { required: true } : undefined,
      });
    },
  );
  const checks = summaries.flatMap(habitsOf);
  return given({ fieldsMatch: 'equal', fields, primaryKey: key, checks: checks.length > 0 ? checks : undefined });
}
