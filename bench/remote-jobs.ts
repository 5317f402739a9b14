// Files on the web and in S3, Google's services on the tests' stand-ins, and the workbooks that can only be read.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { ensureProgram, findProgram } from '../scripts/programs.js';
import { startS3 } from '../test/servers/s3.ts';
import { type Entrant, run } from './contest.ts';
import { exporting, loading } from './database-jobs.ts';
import { copying, decant, type Job, partOf, type Setting } from './job.ts';
import type { StandIn, StandInName } from './stand-in.ts';

/** The stand-ins hold their tables in memory, and an XLS sheet has at most 65,536 rows. */
const SHARE = 20;
const PART = `1/${SHARE} of the rows`;

function setEnvironment(environment: Record<string, string>, { defer }: Setting) {
  const before = { ...process.env };
  Object.assign(process.env, environment);
  defer(async () => {
    for (const name of Object.keys(environment)) delete process.env[name];
    Object.assign(process.env, before);
  });
}

async function standIn(name: StandInName, setting: Setting): Promise<string> {
  const server = fork('bench/stand-in.ts', [name, setting.csv]);
  const exited = once(server, 'exit');
  const failed = exited.then(() => Promise.reject(new Error(`The stand-in for ${name} did not start.`)));
  const [{ url, environment }] = (await Promise.race([once(server, 'message'), failed])) as [StandIn];
  setEnvironment(environment, setting);
  setting.defer(async () => {
    server.disconnect();
    await exited;
  });
  return url;
}

function onS3(job: (prefix: string, setting: Setting) => Entrant): Job {
  return async (setting) => {
    if (!ensureProgram('weed')) return [];
    const { bucket, environment, stop } = await startS3();
    setEnvironment(environment, setting);
    setting.defer(stop);
    return [job(`s3://${bucket}/bench/`, setting)];
  };
}

function onGoogle(name: StandInName, job: (url: string, setting: Setting) => Entrant): Job {
  return async (whole) => {
    const setting = partOf(whole, SHARE);
    return [job(await standIn(name, setting), setting)];
  };
}

const toCsv = (url: string, setting: Setting) => exporting(url, setting.path('out.csv'), setting);

/** Each workbook is as LibreOffice saves it. */
const WORKBOOK_JOBS = ['xlsx', 'ods', 'xls'].map((format): [string, Job] => [
  `LibreOffice's ${format.toUpperCase()} to CSV, ${PART}`,
  async (whole) => {
    const soffice = findProgram('soffice');
    if (!soffice) return [];
    const setting = partOf(whole, SHARE);
    const { csv, path } = setting;
    run(decant('copy', csv, path('book.xlsx')));
    const profile = `-env:UserInstallation=${pathToFileURL(path('profile'))}`;
    run([soffice, profile, '--headless', '--convert-to', format, '--outdir', path('saved'), path('book.xlsx')]);
    return [copying(path(`saved/book.${format}`), path('out.csv'), setting)];
  },
]);

export const REMOTE_JOBS: Record<string, Job> = {
  async 'CSV over HTTP to CSV'(setting) {
    const [url, to] = [await standIn('file', setting), setting.path('out.csv')];
    return [copying(url, to, setting), { ...copying(setting.csv, to, setting), name: 'the same from disk' }];
  },
  'CSV to S3': onS3(loading),
  'CSV in S3 to CSV': onS3(toCsv),
  [`CSV to Google Sheets, ${PART}`]: onGoogle('sheets', loading),
  [`Google Sheets to CSV, ${PART}`]: onGoogle('sheets', toCsv),
  [`CSV to BigQuery, ${PART}`]: onGoogle('bigquery', loading),
  [`BigQuery to CSV, ${PART}`]: onGoogle('bigquery', toCsv),
  ...Object.fromEntries(WORKBOOK_JOBS),
};
