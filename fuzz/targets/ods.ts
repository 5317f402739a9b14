import { anyOf } from '../any-of.ts';
import { damagedFile, damagedParts, readingParts, sampleIn } from '../workbooks.ts';

const WORDS = [
  ...['table-row', 'table-cell', 'table', 'p'].flatMap((name) => [
    `<table:${name}>`,
    `</table:${name}>`,
    `<table:${name}/>`,
  ]),
  ...['columns-repeated', 'rows-repeated', 'rows-spanned'].flatMap((name) =>
    [3, 9000].map((count) => ` table:number-${name}="${count}" `),
  ),
  '<text:s text:c="99999"/>',
];
const sample = await sampleIn('ods');
const parts = readingParts('ods', await damagedParts(sample, /^content|manifest\.xml/, WORDS));

export default anyOf({ file: damagedFile('ods', sample), parts });
