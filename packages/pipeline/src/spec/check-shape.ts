import { quote } from '@decant/core';
import { z } from 'zod';
import { didYouMean } from '../nearest.ts';
import { type Report, reportUnder } from './mistake.ts';

const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** Several unknown keys get a line each. */
const wordingOf: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys') {
    const valid = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    const lines = issue.keys.map((key) => `There is no key ${quote(key)} here. ${didYouMean(key, valid) ?? ''}`.trim());
    return lines.join('\n');
  }
  if (issue.input === undefined) return 'is missing.';
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}.`;
  if (issue.code === 'invalid_union') return 'is not in any form that it can take.';
  if (issue.code === 'too_small' && issue.origin !== 'number') return 'is empty.';
  if (issue.code !== 'invalid_value') return undefined;
  const valid = issue.values.map(String);
  return `must be one of ${valid.join(', ')}. ${didYouMean(String(issue.input), valid)}`;
};

/** A key that a form doesn't have says more against it than a mistake further in. */
function weightOf(issue: z.core.$ZodIssue): number {
  return issue.code === 'unrecognized_keys' ? issue.keys.length * (issue.path.length === 0 ? 2 : 1) : 1;
}

/** Of several forms, the one that was meant is of the right kind, and is the nearest to being right. */
function likeliest(forms: readonly z.core.$ZodIssue[][]): z.core.$ZodIssue[] | undefined {
  const distanceOf = (issues: z.core.$ZodIssue[]): number => issues.reduce((sum, issue) => sum + weightOf(issue), 0);
  return forms
    .filter((issues) => issues.every(({ code, path }) => path.length > 0 || code === 'unrecognized_keys'))
    .sort((a, b) => distanceOf(a) - distanceOf(b))[0];
}

function reportIssue(issue: z.core.$ZodIssue, report: Report, holder: string): void {
  const subject = issue.path.findLast((key) => typeof key === 'string') ?? holder;
  const here = reportUnder(report, ...issue.path);
  if (issue.code === 'unrecognized_keys') {
    for (const [index, line] of issue.message.split('\n').entries()) here([issue.keys[index]], line);
    return;
  }
  const meant = issue.code === 'invalid_union' ? likeliest(issue.errors) : undefined;
  if (meant) for (const inner of meant) reportIssue(inner, here, subject);
  else here([], /^[a-z]/.test(issue.message) ? `${quote(subject)} ${issue.message}` : `${subject}: ${issue.message}.`);
}

/** The content as its shape gives it, or nothing if it has mistakes. `name` is what the content is called. */
export function checkShape<T>(shape: z.ZodType<T>, content: unknown, name: string, report: Report): T | undefined {
  const { data, error } = shape.safeParse(content, { error: wordingOf });
  if (!error) return data;
  // Zod would choose a form whose only fault is that it has none of the keys.
  const forms = shape instanceof z.ZodUnion ? shape.options : [];
  const meant = likeliest(forms.map((form) => z.safeParse(form, content, { error: wordingOf }).error?.issues ?? []));
  for (const issue of meant ?? error.issues) reportIssue(issue, report, name);
  return undefined;
}
