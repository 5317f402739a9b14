import { type Entrant, run } from './contest.ts';
import { decant, duckdb, holdsValues, type Job, removing, type Setting, script, writing } from './job.ts';

const MOST_MEGABYTES = 400;

/** What each keyed pipeline of pipelines.js gives, in the same order. */
const QUERIES = {
  sort: 'FROM orders ORDER BY email, id',
  dropDuplicates: 'FROM orders WHERE id IN (SELECT min(id) FROM orders GROUP BY email, zip) ORDER BY id',
  aggregate: `SELECT email, country, count(*) AS orders, sum(price) AS total, max(created_at) AS latest
    FROM orders GROUP BY email, country ORDER BY min(id)`,
  join: `SELECT a.*, b.id AS other_id, b.email AS other_email
    FROM orders a LEFT JOIN orders b USING (created_at) ORDER BY a.id, b.id`,
};

function orders(setting: Setting, times = 1): Setting {
  const rowCount = setting.rowCount * times;
  return { ...setting, csv: setting.table('orders', rowCount), rowCount };
}

/** Decant's output must equal DuckDB's, so this gives nothing where that is missing. */
function keyed(name: keyof typeof QUERIES, { csv, path }: Setting): Entrant[] {
  const [own, other] = [path('decant.csv'), path('duckdb.csv')];
  const table = `FROM read_csv('${csv}', types = { price: 'DECIMAL(9,2)' })`;
  const peer = duckdb(`COPY (WITH orders AS (${table}) ${QUERIES[name]}) TO '${other}'`);
  if (peer[0] === undefined) return [];
  run(peer);
  const check = () => void run(decant('diff', other, own));
  return [
    { name: 'Decant', command: script('pipelines', name, csv, own), reset: removing(own), check },
    { name: 'DuckDB', command: peer, reset: removing(other), check },
  ];
}

function slowTarget(setting: Setting): Entrant[] {
  const to = setting.path('out.csv');
  const command = script('pipelines', 'slowTarget', setting.csv, to);
  return [{ name: 'Decant', command, check: holdsValues(to, setting), mostMegabytes: MOST_MEGABYTES }];
}

const KEYED_JOBS = (Object.keys(QUERIES) as (keyof typeof QUERIES)[]).flatMap((name): [string, Job][] => [
  [`pipeline: ${name}`, async (setting) => keyed(name, orders(setting))],
  [
    `pipeline: ${name}, ten times the rows`,
    async (setting) =>
      keyed(name, orders(setting, 10))
        .slice(0, 1)
        .map((own) => ({ ...own, mostMegabytes: MOST_MEGABYTES })),
  ],
]);

export const PIPELINE_JOBS: Record<string, Job> = {
  ...Object.fromEntries(KEYED_JOBS),
  'pipeline: a slow target': async (setting) => slowTarget(orders(setting)),
  'pipeline: a slow target, ten times the rows': async (setting) => slowTarget(orders(setting, 10)),

  async 'pipeline: five row steps'(anyTable) {
    const setting = orders(anyTable);
    const [from, to] = [setting.csv, setting.path('out.csv')];
    return [
      writing('Decant', script('pipelines', 'rowSteps', from, to), to, setting),
      writing('a copy through records()', script('copy-records', from, to), to, setting),
      writing('the same, given the fields', script('copy-records', from, to, 'fields'), to, setting),
    ];
  },
};
