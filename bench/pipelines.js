// Runs one of the benchmark's pipelines on the orders table: node bench/pipelines.js NAME FROM TO [OTHER]

import { createWriteStream } from 'node:fs';
import { Writable } from 'node:stream';
import {
  aggregate,
  derive,
  dropDuplicates,
  dropFields,
  filter,
  findReplace,
  join,
  pipeline,
  rename,
  select,
  setTypes,
  sort,
  source,
  target,
  toStream,
  unpivot,
} from 'decant';

const SLOW_BYTES_PER_MILLISECOND = 20_000;
const [name, from, to, other] = process.argv.slice(2);

function slowTarget() {
  const file = createWriteStream(to);
  const slow = new Writable({
    write: (chunk, _, done) => setTimeout(() => file.write(chunk, done), chunk.length / SLOW_BYTES_PER_MILLISECOND),
  });
  return toStream(slow, { format: 'csv' });
}

function changing(change) {
  return (row) => {
    change(row);
    return row;
  };
}

const STEPS = {
  sort: () => [sort('email'), target(to)],
  dropDuplicates: () => [dropDuplicates(['email', 'zip']), target(to)],
  aggregate: () => [
    aggregate({
      by: ['email', 'country'],
      fields: { orders: { count: true }, total: { sum: 'price' }, latest: { max: 'created_at' } },
    }),
    target(to),
  ],
  join: () => [join({ with: from, on: 'created_at', fields: { other_id: 'id', other_email: 'email' } }), target(to)],
  'aggregate, few groups': () => [
    aggregate({
      by: 'country',
      fields: { orders: { count: true }, total: { sum: 'price' }, latest: { max: 'created_at' } },
    }),
    target(to),
  ],
  'join, small table': () => [join({ with: other, on: 'country' }), target(to)],
  'column steps': () => [
    dropFields('note'),
    rename({ customer: 'name' }),
    setTypes({ quantity: 'float' }),
    findReplace('email', { find: 'example.com', replace: 'example.org' }),
    target(to),
  ],
  unpivot: () => [
    select('id', 'quantity', 'price', 'discount'),
    unpivot(['quantity', 'price', 'discount']),
    target(to),
  ],
  'filter and derive': () => [
    filter((row) => row.quantity > 2),
    derive('units', (row) => row.quantity * 12),
    target(to),
  ],
  slowTarget: () => [(row) => row, slowTarget()],
  rowSteps: () => [
    changing((row) => (row.quantity += 1)),
    changing((row) => (row.country = row.country.toLowerCase())),
    changing((row) => (row.discount ??= 0)),
    changing((row) => (row.paid = !row.paid)),
    changing((row) => (row.bulk = row.quantity > 10)),
    target(to),
  ],
};

await pipeline([source(from), ...STEPS[name]()]).run();
