import { type Entrant, run } from './contest.ts';
import { decant, duckdb, holdsValues, type Job, removing, type Setting, script, writing } from './job.ts';

const MOST_MEGABYTES = 400;

/** What each pipeline of pipelines.js gives, in the same order. */
const QUERIES = {
  sort: 'FROM orders ORDER BY email, id',
  dropDuplicates: 'FROM orders WHERE id IN (SELECT min(id) FROM orders GROUP BY email, zip) ORDER BY id',
  aggregate: `SELECT email, country, count(*) AS orders, sum(price) AS total, max(created_at) AS latest
    FROM orders GROUP BY email, country ORDER BY min(id)`,
  join: `SELECT a.*, b.id AS other_id, b.email AS other_email
    FROM orders a LEFT JOIN orders b USING (created_at) ORDER BY a.id, b.id`,
  'aggregate, few groups': `SELECT country, count(*) AS orders, sum(price) AS total, max(created_at) AS latest
    FROM orders GROUP BY country ORDER BY min(id)`,
  'join, small table': 'FROM orders LEFT JOIN countries USING (country) ORDER BY id',
  'column steps': `SELECT * EXCLUDE (note)
    REPLACE (quantity::DOUBLE AS quantity, replace(email, 'example.com', 'example.org') AS email)
    RENAME (customer AS name) FROM orders`,
  unpivot: `SELECT id, unnest(['quantity', 'price', 'discount']) AS key,
    unnest([quantity, price, discount::DECIMAL(9,3)]) AS value FROM orders`,
  'filter and derive': 'SELECT *, quantity * 12 AS units FROM orders WHERE quantity > 2',
};

function orders(setting: Setting, times = 1): Setting {
  const rowCount = setting.rowCount * times;
  return { ...setting, csv: setting.table('orders', rowCount), rowCount };
}

/** Decant's output must equal DuckDB's, so this gives nothing where that is missing. */
function besideDuckdb(name: keyof typeof QUERIES, { csv, path }: Setting): Entrant[] {
  const [own, other, small] = [path('decant.csv'), path('duckdb.csv'), path('countries.csv')];
  const table = `FROM read_csv('${csv}', types = { price: 'DECIMAL(9,2)' })`;
  const peer = duckdb(
    `COPY (WITH orders AS (${table}), countries AS (FROM '${small}') ${QUERIES[name]}) TO '${other}'`,
  );
  if (peer[0] === undefined) return [];
  run(duckdb(`COPY (SELECT DISTINCT country, 'Land of ' || country AS land ${table}) TO '${small}'`));
  run(peer);
  const check = () => void run(decant('diff', other, own));
  return [
    { name: 'Decant', command: script('pipelines', name, csv, own, small), reset: removing(own), check },
    { name: 'DuckDB', command: peer, reset: removing(other), check },
  ];
}

function slowTarget(setting: Setting): Entrant[] {
  const to = setting.path('out.csv');
  const command = script('pipelines', 'slowTarget', setting.csv, to);
  return [{ name: 'Decant', command, check: holdsValues(to, setting), mostMegabytes: MOST_MEGABYTES }];
}

const WITH_PEER = (Object.keys(QUERIES) as (keyof typeof QUERIES)[]).map((name): [string, Job] => [
  `pipeline: ${name}`,
  async (setting) => besideDuckdb(name, orders(setting)),
]);

const SPILLING = (['sort', 'dropDuplicates', 'aggregate', 'join'] as const).map((name): [string, Job] => [
  `pipeline: ${name}, ten times the rows`,
  async (setting) =>
    besideDuckdb(name, orders(setting, 10))
      .slice(0, 1)
      .map((own) => ({ ...own, mostMegabytes: MOST_MEGABYTES })),
]);

export const PIPELINE_JOBS: Record<string, Job> = {
  ...Object.fromEntries([...WITH_PEER, ...SPILLING]),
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
