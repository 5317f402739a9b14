import { z } from 'zod';
import { BUILT_INS } from './built-ins/index.ts';
import { settingsShape, stepShape } from './spec-shapes.ts';

/** For editors. Any `run` is allowed, since it may be a script; a built-in's parameters are checked. */
export function specJsonSchema(): object {
  // Converted together, so that what they share is defined once.
  const shapes = z.tuple([stepShape, settingsShape, ...[...BUILT_INS.values()].map(({ parameters }) => parameters)]);
  const { $schema, items, definitions } = z.toJSONSchema(shapes, { io: 'input', target: 'draft-7', reused: 'ref' });
  const [step, settings, ...parameters] = items as z.core.JSONSchema.BaseSchema[];
  const known = [...BUILT_INS].map(([name, { summary }]) => ({ const: name, description: summary }));
  const runs = { properties: { run: { anyOf: [...known, { type: 'string' }] } } };
  const conditions = [...BUILT_INS.keys()].map((name, index) => ({
    if: { properties: { run: { const: name } } },
    // biome-ignore lint/suspicious/noThenProperty: the keyword is JSON Schema's
    then: { properties: { parameters: parameters[index] } },
  }));
  const pipeline = { type: 'array', minItems: 1, items: { ...step, allOf: [runs, ...conditions] } };
  return {
    $schema,
    title: 'pipeline-spec.yaml',
    type: 'object',
    patternProperties: { '^x-': {} },
    additionalProperties: { ...settings, properties: { ...settings.properties, pipeline }, required: ['pipeline'] },
    definitions,
  };
}
