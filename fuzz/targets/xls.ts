import cfb from 'cfb';
import fc from 'fast-check';
import { anyOf } from '../any-of.ts';
import { mutate, mutations } from '../mutations.ts';
import { fuzzTarget } from '../target.ts';
import { damagedFile, outcomeOfBook, sampleIn } from '../workbooks.ts';

const sample = await sampleIn('xls');
const records = Buffer.from(cfb.find(cfb.parse(sample), 'Workbook')?.content ?? []);

function compoundOf(stream: Buffer): Buffer {
  const container = cfb.utils.cfb_new();
  cfb.utils.cfb_add(container, 'Workbook', stream);
  return Buffer.from(cfb.write(container, { type: 'buffer' }));
}

/** Most edits keep the length, since a shift spoils every offset after it. */
const inPlace = mutations().map((edits) => edits.map((edit) => ({ ...edit, cut: edit.put.length })));

export default anyOf({
  file: damagedFile('xls', sample),
  sectors: fuzzTarget(inPlace, (edits) => outcomeOfBook('xls', mutate(sample, edits))),
  records: fuzzTarget(fc.oneof(inPlace, inPlace, mutations()), (edits) =>
    outcomeOfBook('xls', compoundOf(mutate(records, edits))),
  ),
});
