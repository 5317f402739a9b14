// Spec files are read, and never run. Any text gives pipelines or mistakes, and no mistake is a slip of ours.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the syntax under test

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { z } from 'zod';
import { BUILT_INS } from '../../packages/pipeline/src/spec/built-ins/index.ts';
import { settingsShape } from '../../packages/pipeline/src/spec/spec-shapes.ts';
import { findPipelines } from '../../src/index.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget } from '../target.ts';

const SLIP =
  /is not a function|is not iterable|Cannot (read|convert|use)|call stack|undefined|\[object |\bE[A-Z]{5,}:|ERR_/;
const WORDS = [
  '&a ',
  '*a',
  '&a [*a]',
  '<<: *a\n',
  '!!binary ',
  '!!set ',
  '!!omap ',
  '? ',
  '- ',
  ': ',
  '~',
  '[]',
  '{}',
  '\n',
];
const TEXTS = [
  'a',
  '',
  'a.csv',
  'a.zip',
  'C++',
  '(',
  '\0',
  '../',
  '.',
  '__proto__',
  'constructor',
  '{a}',
  '${A}',
  'env:A',
  'sum',
  'x'.repeat(300),
];

const scalars = fc.constantFrom(...TEXTS, 0, -1, 2.5, true, null);
const circle: unknown[] = [];
circle.push(circle);

/** Mostly what a JSON Schema allows, so that the checks behind the shapes are reached. */
function valuesOf(schema: z.core.JSONSchema._JSONSchema | undefined): fc.Arbitrary<unknown> {
  const anything = fc.anything({ key: fc.constantFrom(...TEXTS), maxDepth: 1, maxKeys: 2, values: [scalars] });
  const allowed = typeof schema === 'object' ? allowedBy(schema) : undefined;
  const odd = fc.oneof(anything, anything, fc.constant(circle));
  return fc.oneof({ arbitrary: allowed ?? anything, weight: 20 }, { arbitrary: odd, weight: 1 });
}

function allowedBy(schema: z.core.JSONSchema.BaseSchema): fc.Arbitrary<unknown> | undefined {
  const { anyOf, type, properties, required = [], additionalProperties, items } = schema;
  if (anyOf) return fc.oneof(...anyOf.map(valuesOf));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (type === 'array') return fc.array(valuesOf([items].flat()[0]), { maxLength: 2 });
  if (type === 'string') return fc.constantFrom(...TEXTS);
  if (type !== 'object') return type === 'boolean' ? fc.boolean() : type && fc.nat(3);
  if (!properties) return fc.dictionary(fc.constantFrom(...TEXTS), valuesOf(additionalProperties), { maxKeys: 2 });
  const model = Object.entries(properties).map(([key, each]) => [key, valuesOf(each)]);
  return fc.record(Object.fromEntries(model), { requiredKeys: required });
}

const shaped = (shape: z.ZodType) => valuesOf(z.toJSONSchema(shape, { io: 'input' }));
const step = fc.oneof(
  fc.record({ run: scalars }),
  ...[...BUILT_INS].map(([run, { parameters }]) =>
    fc.record({ run: fc.constant(run), parameters: shaped(parameters) }),
  ),
);
const madeUp = fc
  .tuple(fc.oneof(fc.constant({}), shaped(settingsShape)), fc.array(step, { minLength: 1, maxLength: 2 }))
  .map(([settings, pipeline]) => stringify({ main: { ...(settings as object), pipeline } }));

const page = readFileSync(join(import.meta.dirname, '../../docs/spec-files.md'), 'utf8');
const examples = fc.constantFrom(...[...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text));

const folder = mkdtempSync(join(tmpdir(), 'decant-fuzz-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export default fuzzTarget(
  fc.oneof(madeUp, mutated(madeUp, WORDS), mutated(examples, [...WORDS, ...TEXTS])),
  async (text) => {
    writeFileSync(join(folder, 'pipeline-spec.yaml'), text);
    const mistakes = (await findPipelines(folder, { variables: { A: 'a' } })).flatMap((each) => each.mistakes);
    for (const { line, message } of mistakes) {
      assert(line >= 1, 'A mistake has no line.');
      assert.doesNotMatch(message, SLIP);
    }
    return mistakes.length > 0 ? 'mistakes' : 'valid';
  },
);
