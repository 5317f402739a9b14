// Flattens, validates, filters and deduplicates the reports of some sensors.
//   decant run pipeline.ts reports.json --var minBattery=20
import { column, dropDuplicates, filter, flatten, phase, pipeline, sort, target } from 'decant';

const validate = phase(
  'Validate',
  {
    device: column.string({ null: false, rename: 'device__id', fix: ['strip', 'upper'] }),
    kind: column.string({ rename: 'device__kind', fix: 'lower', allowed: ['indoor', 'outdoor'] }),
    seen: column.timestamp({ null: false }),
    celsius: column.decimal({ rename: 'payload__climate__celsius', min: -60, max: 60 }),
    battery: column.integer({ rename: 'payload__battery', default: 100, min: 0, max: 100 }),
    debug: column.json({ required: false, save: false }),
  },
  [
    function warnOfFrost(row, context) {
      if (row.kind === 'indoor' && row.celsius !== null && row.celsius < 0) context.warn('It is freezing indoors.');
      return row;
    },
  ],
  { onError: 'drop' },
);

const reduce = phase(
  'Reduce',
  {
    device: column.string({ null: false }),
    seen: column.timestamp({ null: false }),
    battery: column.integer({ null: false }),
  },
  [
    filter((row, context) => row.battery >= Number(context.get('minBattery'))),
    dropDuplicates(['device', 'seen']),
    sort(['device', 'seen']),
  ],
);

export default pipeline(
  [phase('Flatten', {}, [flatten()]), validate, reduce, target('devices.db#readings', { mode: 'replace' })],
  { vars: { minBattery: 10 } },
);
