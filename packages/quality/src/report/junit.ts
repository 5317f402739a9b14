import type { Audit } from '../audit.ts';
import type { CheckResult } from '../checks/check.ts';
import { describeFailure } from '../checks/verdict.ts';
import { type Markup, markup } from './markup.ts';

function testCase({ name, rule, status, message, examples }: CheckResult, dataset: string): Markup {
  const details = examples.map(describeFailure).join('\n');
  const outcome =
    status === 'failed'
      ? markup`<failure type="${rule}" message="${message}">${details}</failure>`
      : status !== 'passed' && markup`<system-out>${status}: ${message}\n${details}</system-out>`;
  return markup`<testcase classname="${dataset}" name="${name}">${outcome}</testcase>\n`;
}

/** The checks of an audit as JUnit XML, for a CI server. */
export function junitReport({ dataset, checks }: Audit): string {
  const failures = checks.filter(({ status }) => status === 'failed').length;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
    <testsuites tests="${checks.length}" failures="${failures}">
    <testsuite name="${dataset}" tests="${checks.length}" failures="${failures}" errors="0">
    ${checks.map((check) => testCase(check, dataset))}</testsuite>
    </testsuites>\n`.text;
}
