// The paths beside the ones that have targets: other formats, other dialects, the SDK's calls, and more fields.
import assert from 'node:assert/strict';
import { createReadStream, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { type Entrant, run } from './contest.ts';
import {
  copying,
  decant,
  duckdb,
  holdsValues,
  type Job,
  partOf,
  printsRowCount,
  removing,
  type Setting,
  script,
  writing,
} from './job.ts';

/** Each with the share of the rows that it gets, since some can be read only up to a size. */
const FORMATS = {
  JSON: ['data.json', 1],
  'gzip CSV': ['data.csv.gz', 1],
  Parquet: ['data.parquet', 1],
  'a zipped Data Package': ['data.zip', 1],
  HTML: ['data.html', 20],
  YAML: ['data.yaml', 50],
} as const;
const KNOWN_TO_DUCKDB = /json|gz|parquet/;

/** As DuckDB's options. */
const DIALECTS = { semicolons: "DELIMITER ';'", CRLF: "NEW_LINE '\\r\\n'", 'every cell quoted': 'FORCE_QUOTE *' };

function converting(from: string, to: string, setting: Setting, hasPeer: boolean): Entrant[] {
  const options = to.endsWith('.json') ? ' (ARRAY)' : '';
  const peer = () => writing('DuckDB', duckdb(`COPY (FROM '${from}') TO '${to}'${options}`), to, setting);
  return [copying(from, to, setting), ...(hasPeer ? [peer()] : [])];
}

const FORMAT_JOBS = Object.entries(FORMATS).flatMap(([name, [file, share]]): [string, Job][] => {
  const part = share === 1 ? '' : `, 1/${share} of the rows`;
  const hasPeer = KNOWN_TO_DUCKDB.test(file);
  const write: Job = async (whole) => {
    const setting = partOf(whole, share);
    return converting(setting.csv, setting.path(file), setting, hasPeer);
  };
  const read: Job = async (whole) => {
    const setting = partOf(whole, share);
    run(decant('copy', setting.csv, setting.path(file)));
    return converting(setting.path(file), setting.path('out.csv'), setting, hasPeer);
  };
  return [
    [`CSV to ${name}${part}`, write],
    [`${name} to CSV${part}`, read],
  ];
});

const DIALECT_JOBS = Object.entries(DIALECTS).map(([name, option]): [string, Job] => [
  `CSV with ${name} to NDJSON`,
  async (setting) => {
    const from = setting.path('in.csv');
    const rewrite = duckdb(`COPY (FROM read_csv('${setting.csv}', all_varchar = true)) TO '${from}' (${option})`);
    if (rewrite[0] === undefined) return [];
    run(rewrite);
    return converting(from, setting.path('out.ndjson'), setting, true);
  },
]);

/** The `sensors` table side by side with itself. It has no line breaks in its cells. */
async function widened({ table, rowCount, path }: Setting, times: number) {
  const lines = [];
  for await (const line of createInterface({ input: createReadStream(table('sensors', Math.ceil(rowCount / 20))) })) {
    const copies = Array.from({ length: times }, (_, copy) =>
      lines.length === 0 ? line.replace(/\w+/g, `$&_${copy}`) : line,
    );
    lines.push(copies.join(','));
  }
  writeFileSync(path('wide.csv'), `${lines.join('\n')}\n`);
  return { csv: path('wide.csv'), rowCount: lines.length - 1 };
}

const WIDTH_JOBS = [1, 10].flatMap((times): [string, Job][] => [
  [
    `${40 * times} fields to NDJSON, 1/20 of the rows`,
    async (setting) => {
      const wide = { ...setting, ...(await widened(setting, times)) };
      return [copying(wide.csv, wide.path('out.ndjson'), wide)];
    },
  ],
  [
    `${40 * times} fields audited, 1/20 of the rows`,
    async (setting) => {
      const wide = { ...setting, ...(await widened(setting, times)) };
      return [{ name: 'Decant', command: decant('audit', wide.csv, '--json'), check: printsRowCount(wide) }];
    },
  ],
]);

export const NEIGHBOUR_JOBS: Record<string, Job> = {
  ...Object.fromEntries([...FORMAT_JOBS, ...DIALECT_JOBS, ...WIDTH_JOBS]),

  async 'CSV with decimal commas and day-first dates to NDJSON'(whole) {
    const setting = { ...whole, csv: whole.table('orders', whole.rowCount) };
    const [from, to] = [setting.path('in.csv'), setting.path('out.ndjson')];
    run(decant('copy', setting.csv, `${from}.tsv`));
    const text = readFileSync(`${from}.tsv`, 'utf8')
      .replaceAll('\t', ';')
      .replace(/(?<=\d)\.(?=\d)/g, ',');
    writeFileSync(from, text.replace(/(\d{4})-(\d\d)-(\d\d)/g, '$3.$2.$1'));
    const spellings = "decimal_separator = ',', dateformat = '%d.%m.%Y', timestampformat = '%d.%m.%Y %H:%M:%S'";
    const peer = duckdb(`COPY (FROM read_csv('${from}', delim = ';', ${spellings})) TO '${to}'`);
    return [copying(from, to, setting), writing('DuckDB, told the spellings', peer, to, setting)];
  },

  async 'CSV to NDJSON through five checks'(whole) {
    const setting = { ...whole, csv: whole.table('orders', whole.rowCount) };
    const checks = [
      { field: 'id', unique: true },
      { field: 'price', minimum: 0 },
      { field: 'ordered_on', minimum: '2000-01-01' },
      { field: 'email', pattern: '.+@.+' },
      { field: 'country', maxLength: 2 },
    ];
    writeFileSync(setting.path('checks.json'), JSON.stringify({ checks }));
    const plain = copying(setting.csv, setting.path('out.ndjson'), setting);
    return [{ ...plain, command: [...plain.command, '--check', setting.path('checks.json')] }];
  },

  'CSV to rows()': async (setting) => [
    { name: 'Decant', command: script('rows', setting.csv), check: printsRowCount(setting) },
  ],

  async 'records() to append()'(setting) {
    const to = setting.path('out.csv');
    return [
      {
        name: 'Decant',
        command: script('copy-records', setting.csv, to),
        reset: removing(to),
        check: holdsValues(to, setting),
      },
    ];
  },

  async 'diff of CSV and NDJSON'({ csv, path }) {
    const other = path('other.ndjson');
    run(decant('copy', csv, other));
    const [a, b] = [`FROM '${csv}'`, `FROM '${other}'`];
    return [
      { name: 'Decant', command: decant('diff', csv, other), check: (stdout) => assert.match(stdout, /hold the same/) },
      {
        name: 'DuckDB',
        command: duckdb(`SELECT count(*) AS n FROM ((${a} EXCEPT ALL ${b}) UNION ALL (${b} EXCEPT ALL ${a}))`),
        check: (stdout) => assert.match(stdout, /^n\n\d+/),
      },
    ];
  },

  async 'a Node executor between two CSV files'(setting) {
    const [to, spec] = [setting.path('out.csv'), setting.path('pipeline-spec.yaml')];
    const steps = [
      { run: 'load', parameters: { from: setting.csv } },
      { run: 'executor.mjs' },
      { run: 'save', parameters: { to: basename(to) } },
    ];
    writeFileSync(spec, JSON.stringify({ through: { pipeline: steps } }));
    writeFileSync(setting.path('executor.mjs'), readFileSync('bench/executor.js'));
    return [
      {
        name: 'Decant',
        command: script('run-spec', setting.path('')),
        reset: removing(to),
        check: holdsValues(to, setting),
      },
    ];
  },
};
