// What an executor writes. However the bytes are cut, the rows are those of a plain split at the blank lines.
import assert from 'node:assert/strict';
import { DecantError, parseJson, textOf } from '@decant/core';
import fc from 'fast-check';
import { isLocal } from '../../packages/pipeline/src/executor/descriptor.ts';
import { readRows } from '../../packages/pipeline/src/executor/rows.ts';
import { WireReader } from '../../packages/pipeline/src/executor/wire-reader.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal, outcomeOf } from '../target.ts';

const WORDS = [
  '\n',
  '\n\n',
  '\r\n',
  '\r',
  ' ',
  '{}',
  '[]',
  'null',
  'NaN',
  '"path":"http://a/"',
  '"data":[],',
  '\ufeff',
];
const row = fc.dictionary(fc.constantFrom('a', 'b', 'é', ''), fc.jsonValue({ maxDepth: 1 }));
const streams = fc.array(fc.array(row, { maxLength: 5 }), { maxLength: 3 }).map((tables) => {
  const resources = tables.map((_, index) => ({ name: `t${index}`, schema: { fields: [{ name: 'a' }] } }));
  const blocks = tables.map((rows) => `\n${rows.map((each) => `${JSON.stringify(each)}\n`).join('')}`);
  return `${JSON.stringify({ resources })}\n${blocks.join('')}`;
});

async function read(bytes: Buffer, size: number, isBackwards: boolean) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  const reader = new WireReader(chunks());
  try {
    const indexes = [...((await reader.descriptor())?.resources.filter(isLocal) ?? []).keys()];
    const tables: string[][][] = indexes.map(() => []);
    for (const index of isBackwards ? indexes.toReversed() : indexes) {
      for await (const { names, columns, positions } of readRows(reader.table(index), 't')) {
        for (let at = 0; at < positions.length; at++) {
          tables[index].push(names.filter((_, place) => columns[place].get(at) !== null).sort());
          for (const column of columns) textOf(column.get(at) ?? '');
        }
      }
    }
    await reader.finish();
    return tables;
  } finally {
    reader.close();
  }
}

/** A row may go on over several lines, or share one with the next. */
function plainly(bytes: Buffer, count: number): string[][][] {
  const blocks: string[][][] = [[]];
  let begun = '';
  for (const line of bytes.toString().replace(/\n$/, '').split('\n').slice(1)) {
    if (/^\r?$/.test(line)) blocks.push([]);
    for (const piece of `${line}\n`.split(/(?<=\})/)) {
      begun += piece;
      try {
        const entries = Object.entries(parseJson(begun) as object);
        blocks.at(-1)?.push(entries.flatMap(([name, value]) => (value === null ? [] : [name])).sort());
        begun = '';
      } catch {}
    }
  }
  assert.equal(begun.trim(), '', 'It took what is not JSON.');
  return blocks.slice(1, count + 1);
}

export default fuzzTarget(
  fc.tuple(mutated(streams, WORDS), fc.integer({ min: 1, max: 60 }), fc.boolean()),
  async ([input, size, isBackwards]) => {
    const bytes = Buffer.from(input);
    const cut = await orRefusal(() => read(bytes, size, isBackwards));
    const whole = await orRefusal(() => read(bytes, bytes.length, false));
    assert.equal(cut instanceof DecantError, whole instanceof DecantError, 'It depends on where the bytes are cut.');
    if (!(cut instanceof DecantError))
      for (const tables of [cut, whole]) assert.deepEqual(tables, plainly(bytes, cut.length));
    return outcomeOf(cut);
  },
);
