// What is written must read back, here and in the `yaml` library as either version. Damaged text must read as it does there.
import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { YamlParser } from '../../adapters/yaml/src/parse.ts';
import { itemsOf } from '../../adapters/yaml/src/stringify.ts';
import { Batch, DecantError, type JsonValue, parseJson } from '../../packages/core/src/index.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal, outcomeOf, readBytes } from '../target.ts';

const WORDS = [
  ...[
    '- ',
    ': ',
    '? ',
    '\n',
    '\n  ',
    '\r',
    '\t',
    '---\n',
    '...\n',
    '%YAML 1.1\n---\n',
    '#',
    ' #',
    '|',
    '>-',
    '|+2',
    '[',
    ']',
    '{',
    '}',
    ',',
  ],
  ...[
    '&a ',
    '*a',
    '<<',
    '<<: *a',
    '!!int ',
    '!!float ',
    '!!binary ',
    '!!set ',
    '! ',
    '"',
    "'",
    '\\',
    '~',
    'null',
    'No',
    'y',
    'e3',
  ],
  ...[
    '0x',
    '0o',
    '0b',
    '_',
    '0',
    '1',
    '-',
    '+',
    '.',
    ':30',
    '.inf',
    '.nan',
    '1e999',
    '2024-01-31',
    'é',
    '\u0085',
    '\ufeff',
    ' ',
    '=',
  ],
];
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...WORDS), maxLength: 3 }), fc.string({ unit: 'binary' }));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.double(), fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const records = fc.array(fc.record({ id: fc.nat(), v: value }, { noNullPrototype: true }), {
  minLength: 1,
  maxLength: 3,
});
const samples = fc.oneof(
  records.map((some) => stringify(some)),
  fc.constant('- &a {n: 12, f: 1.5}\n- <<: *a\n  n: 7\n  s: |\n    two\n    lines\n'),
  fc.constant('%YAML 1.1\n---\nitems:\n  - a: 1_0\n    b: 0x1F\n    c: 1:30.5\n---\na: yes\n'),
);

function checkWritten(name: string, cell: unknown): string {
  const written = itemsOf(Batch.fromRows([{ name, type: 'json' }], [[cell as JsonValue]]));
  const [json] = new YamlParser().parse({ text: written, line: 1, isLast: true });
  for (const read of [parseJson(json), parse(written), parse(written, { version: '1.1' })]) {
    // A whole number past 2^53 is read with the digits that it was written with.
    const asDoubles = (_: string, each: unknown) =>
      typeof each === 'bigint' || typeof each === 'number' ? `${Number(each)}` : each;
    deepStrictEqual(JSON.stringify(read, asDoubles), JSON.stringify([{ [name]: cell }], asDoubles));
  }
  return 'written';
}

/** What we read otherwise on purpose: keys are as written, and codes and times are text. */
const READ_OTHERWISE = /%|!|<<|\r|\b0\d|\+\d/;

async function checkRead(bytes: Uint8Array): Promise<string> {
  const table = await readBytes('a.yaml', bytes);
  const source = Buffer.from(bytes).toString();
  if (table instanceof DecantError || READ_OTHERWISE.test(source)) return outcomeOf(table);
  const ours = await orRefusal(() => new YamlParser().parse({ text: source, line: 1, isLast: true }));
  const theirs = parseAllDocuments(source, { logLevel: 'silent' });
  if (ours instanceof DecantError || theirs.some(({ errors }) => errors.length > 0)) return 'read';
  const leavesOf = (node: unknown): string[] => {
    if (typeof node === 'string' || typeof node === 'boolean' || node === null) return [JSON.stringify(node)];
    const isCollection = Array.isArray(node) || node instanceof Map || Object.getPrototypeOf(node) === Object.prototype;
    if (!isCollection) return [String(Number(String(node)))];
    return (node instanceof Map ? [...node.values()] : Object.values(node as object)).flatMap(leavesOf).sort();
  };
  const documents = theirs.map((document) => document.toJS({ mapAsMap: true, maxAliasCount: -1 }));
  deepStrictEqual(leavesOf(ours.map(parseJson)), leavesOf(documents.filter((document) => document !== null)));
  return 'compared';
}

export default fuzzTarget(fc.oneof(mutated(samples, WORDS), fc.tuple(text, value)), (input) =>
  input instanceof Uint8Array ? checkRead(input) : checkWritten(...input),
);
