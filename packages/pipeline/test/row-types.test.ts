import { resolve } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

const PROGRAM = `import { batchStep, branch, column, filter, phase, pipeline, rowStep, sort } from 'decant';
const columns = { pay: column.decimal({ null: false }), note: column.string(), day: column.date({ default: '2020-01-01' }) };
const good = phase('P', columns, [
  (row) => ({ ...row, more: row.pay * 2, year: row.day.year }),
  branch([filter((row) => row.note?.length)], [sort('pay')]),
  batchStep((rows) => rows.filter(({ pay }) => pay > 0)),
]);
pipeline([good, (row: { id: number }) => ({ id: row.id + 1 }), sort('anything')]);
phase('P', columns, [(row) => ({ more: row.pya })]); // wrong
phase('P', columns, [(row) => ({ size: row.note.length })]); // wrong
phase('P', columns, [filter((row) => row.pya)]); // wrong
phase('P', columns, [branch([rowStep((row) => ({ more: row.pya }))])]); // wrong
phase('P', columns, [batchStep((rows) => rows.filter((row) => row.pya))]); // wrong
phase('P', columns, [sort('pya')]); // wrong
phase('P', columns, [(row) => { row.pay = 1; }]); // wrong
column.date({ fix: 'strip' }); // wrong
`;

test('the published types refuse a misspelt field, and accept the examples', () => {
  const path = scratch({ 'p.mts': PROGRAM })('p.mts');
  const program = ts.createProgram([path, 'examples/devices/pipeline.ts', 'examples/fan-out/pipeline.ts'], {
    strict: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    paths: { decant: [resolve('dist/index.d.mts')] },
  });
  const faults = ts
    .getPreEmitDiagnostics(program)
    .map(({ file, start }) => file?.text.split('\n')[file.getLineAndCharacterOfPosition(start).line]);
  expect([...new Set(faults)]).toEqual(PROGRAM.split('\n').filter((line) => line.endsWith('// wrong')));
});
