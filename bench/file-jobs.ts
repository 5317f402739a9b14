import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { ensureProgram } from '../scripts/programs.js';
import { type Entrant, run } from './contest.ts';
import { copying, decant, duckdb, type Job, partOf, printsRowCount, script, writing } from './job.ts';

export const FILE_JOBS: Record<string, Job> = {
  async 'CSV to records'(setting) {
    const entrant = (name: string, file: string) => ({
      name,
      command: script(file, setting.csv),
      check: printsRowCount(setting),
    });
    return [
      entrant('Decant', 'records'),
      entrant('uDSV', 'peers/udsv-records'),
      entrant('csv-parse', 'peers/csv-parse-records'),
    ];
  },

  describe: async (setting) => [
    { name: 'Decant', command: decant('describe', setting.csv, '--json'), check: printsRowCount(setting) },
    {
      name: 'DuckDB',
      command: duckdb(`FROM (DESCRIBE FROM read_csv('${setting.csv}', sample_size = -1))`),
      check: (stdout) => assert.match(stdout, /^column_name,column_type/),
    },
  ],

  async 'CSV to NDJSON'(setting) {
    const { csv, path } = setting;
    const to = path('out.ndjson');
    return [
      copying(csv, to, setting),
      writing('uDSV + JSON.stringify', script('peers/udsv-ndjson', csv, to), to, setting),
      writing('DuckDB', duckdb(`COPY (FROM '${csv}') TO '${to}'`), to, setting),
    ];
  },

  async 'NDJSON to CSV'(setting) {
    const [from, to] = [setting.path('in.ndjson'), setting.path('out.csv')];
    run(decant('copy', setting.csv, from));
    return [copying(from, to, setting), writing('DuckDB', duckdb(`COPY (FROM '${from}') TO '${to}'`), to, setting)];
  },

  async 'CSV to SQLite'(setting) {
    const { csv, path } = setting;
    const to = path('out.db');
    return [
      copying(csv, to, setting),
      writing('uDSV + better-sqlite3', script('peers/udsv-sqlite', csv, to), to, setting),
      writing('csv-parse + knex', script('peers/csv-parse-knex', csv, to), to, setting),
      writing('sqlite3 .import', [ensureProgram('sqlite3', 'sqlite'), to, `.import --csv '${csv}' t`], to, setting),
    ];
  },

  async 'SQLite to CSV'(setting) {
    const [from, to] = [setting.path('in.db'), setting.path('out.csv')];
    run(decant('copy', setting.csv, `${from}#t`));
    const command: Entrant['command'] = [
      ensureProgram('sqlite3', 'sqlite'),
      '-csv',
      '-header',
      from,
      `.once '${to}'`,
      'SELECT * FROM t',
    ];
    return [copying(from, to, setting), writing('sqlite3', command, to, setting)];
  },

  async 'XLSX to CSV, a tenth of the rows'(setting) {
    const [part, from, to] = [partOf(setting, 10), setting.path('in.xlsx'), setting.path('out.csv')];
    run(decant('copy', part.csv, from));
    return [
      copying(from, to, part),
      writing('exceljs', script('peers/exceljs-read', from, to), to, part),
      writing('qsv', [ensureProgram('qsv', 'qsv'), 'excel', from, '--output', to], to, part),
    ];
  },

  async 'CSV to XLSX, a tenth of the rows'(setting) {
    const [part, to] = [partOf(setting, 10), setting.path('out.xlsx')];
    return [
      copying(part.csv, to, part),
      writing('exceljs', script('peers/exceljs-write', part.csv, to), to, part),
      writing('qsv', [ensureProgram('qsv', 'qsv'), 'to', 'xlsx', to, part.csv], to, part),
    ];
  },

  audit: async (setting) => [
    { name: 'Decant', command: decant('audit', setting.csv, '--json'), check: printsRowCount(setting) },
    { name: 'DuckDB', command: duckdb(`SUMMARIZE FROM '${setting.csv}'`), check: printsRowCount(setting) },
    {
      name: 'qsv',
      command: [
        ensureProgram('qsv', 'qsv'),
        'stats',
        '--cardinality',
        '--quartiles',
        '--force',
        '--cache-threshold',
        '0',
        setting.csv,
      ],
      check: printsRowCount(setting),
    },
  ],

  async 'audit --checks-only, a tenth of the rows'(setting) {
    const [part, schema] = [partOf(setting, 10).csv, setting.path('schema.json')];
    writeFileSync(schema, run(decant('describe', part, '--to', 'schema')).stdout);
    // Frictionless knows only T between a date and its time.
    writeFileSync(part, readFileSync(part, 'utf8').replace(/(-\d\d) (\d\d:)/g, '$1T$2'));
    return [
      {
        name: 'Decant',
        command: decant('audit', part, '--check', schema, '--checks-only'),
        check: (out) => assert.match(out, /passed: (\d+) of \1/),
      },
      {
        name: 'Frictionless',
        command: [
          ensureProgram('frictionless', 'frictionless'),
          'validate',
          part,
          '--schema',
          schema,
          '--trusted',
          '--json',
        ],
        check: (stdout) => assert.equal(JSON.parse(stdout).valid, true),
      },
    ];
  },

  preview: async ({ csv }) => [
    { name: 'Decant', command: decant('preview', csv), check: (stdout) => assert.match(stdout, /^ +10 /m) },
    {
      name: 'an empty Node',
      command: [process.execPath, '-e', 'console.log(1)'],
      check: (stdout) => assert.equal(stdout, '1\n'),
    },
    {
      name: 'DuckDB',
      command: duckdb(`FROM '${csv}' LIMIT 10`),
      check: (stdout) => assert(stdout.split('\n').length > 10),
    },
  ],
};
