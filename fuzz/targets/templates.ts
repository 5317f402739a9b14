// Variables, the marks that stand for them in checkpoints, and names that may be regular expressions.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the syntax under test
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { wholeName } from '../../packages/pipeline/src/spec/built-ins/python-patterns.ts';
import { chooseNames } from '../../packages/pipeline/src/spec/package.ts';
import { Variables, withMarks, withoutMarks } from '../../packages/pipeline/src/spec/variables.ts';
import { fuzzTarget, orRefusal } from '../target.ts';

const PIECES = [
  '$',
  '${',
  '}',
  '{',
  'A',
  ':-',
  '${A}',
  '$${A}',
  '$&',
  '\\',
  '\0',
  '\n',
  '…',
  '"',
  '(',
  ')',
  '[',
  '+',
  '*',
  '|',
  '%',
  'é',
  '\ud83d',
  '://',
  ':',
  '@',
  'xy',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((parts) => parts.join(''));

export default fuzzTarget(fc.tuple(text, text, text), async ([template, value, other]) => {
  const secret = `secret${value}`;
  const fill = (A: string): string => new Variables({ A }).fillText(template, () => {});
  assert.equal(fill(secret), fill('plainvalue').split('plainvalue').join(secret), 'A value was read as a template.');

  const variables = new Variables({ A: secret });
  const filled = variables.fillText(`${template} \${A} ${other}`, () => {});
  for (const told of [filled, JSON.stringify(filled)]) assert.doesNotMatch(variables.conceal(told), /secret/);

  const values = new Map(Object.entries({ A: value, B: other }));
  assert.deepEqual(withoutMarks(withMarks([filled, template], values), values), [filled, template]);

  const pattern = wholeName(template);
  assert(typeof pattern === 'string' ? pattern === template : pattern.test(template), 'A name does not match itself.');
  await orRefusal(() => chooseNames([value, other], template));
  return undefined;
});
