// Times jobs beside their peers: npm run bench -- [--shape orders] [--rows 1000000] [--input FILE] [--only TEXT] [--rounds 5]
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { contest, run, type Timing } from './contest.ts';
import { DATABASE_JOBS } from './database-jobs.ts';
import { FILE_JOBS } from './file-jobs.ts';
import { decant } from './job.ts';
import { NEIGHBOUR_JOBS } from './neighbour-jobs.ts';
import { PIPELINE_JOBS } from './pipeline-jobs.ts';
import { REMOTE_JOBS } from './remote-jobs.ts';
import { type SHAPES, writeTable } from './tables.ts';

const FOLDER = resolve('.cache/bench');
const { values: options } = parseArgs({
  options: {
    shape: { type: 'string', default: 'orders' },
    rows: { type: 'string', default: '1000000' },
    input: { type: 'string' },
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '5' },
  },
});

function rowOf(job: string, [own, ...peers]: Timing[]) {
  const ratios = peers.map(
    ({ name, seconds }) => `${name} ${seconds.toFixed(2)} s (${(seconds / own.seconds).toFixed(2)}×)`,
  );
  return `| ${job} | ${own.seconds.toFixed(2)} s | ${own.megabytes?.toFixed(0)} MB | ${ratios.join('; ')} |`;
}

function table(shape: keyof typeof SHAPES, rowCount: number) {
  const path = join(FOLDER, `${shape}-${rowCount}.csv`);
  if (!existsSync(path)) writeTable(path, shape, rowCount);
  return path;
}

mkdirSync(FOLDER, { recursive: true });
const csv = resolve(options.input ?? table(options.shape as keyof typeof SHAPES, Number(options.rows)));
const { rowCount } = JSON.parse(run(decant('describe', csv, '--json')).stdout);

console.log(
  `${rowCount} rows; ${cpus().length} × ${cpus()[0].model}; Node ${process.version}; medians of ${options.rounds}\n`,
);
console.log("| Job | Decant | Peak memory | Peers (their time ÷ Decant's) |\n|---|---|---|---|");
for (const [name, job] of Object.entries({
  ...FILE_JOBS,
  ...DATABASE_JOBS,
  ...NEIGHBOUR_JOBS,
  ...REMOTE_JOBS,
  ...PIPELINE_JOBS,
})) {
  if (!new RegExp(options.only, 'i').test(name)) continue;
  const scratch = mkdtempSync(join(FOLDER, 'job-'));
  const cleanUps: (() => Promise<void>)[] = [];
  try {
    const entrants = await job({
      csv,
      rowCount,
      table,
      path: (file) => join(scratch, file),
      defer: (cleanUp) => cleanUps.push(cleanUp),
    });
    const present = entrants.filter(({ command }) => command[0] !== undefined);
    for (const absent of entrants.filter((entrant) => !present.includes(entrant)))
      console.error(`${absent.name} is not installed.`);
    console.log(
      present.length > 0
        ? rowOf(name, await contest(present, Number(options.rounds)))
        : `| ${name} | can't run here | | |`,
    );
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(scratch, { recursive: true, force: true });
  }
}
