import { readFile } from 'node:fs/promises';
import { inDataset } from '@decant/core';
import { rethrowPlainly } from '@decant/io';
import type { ServeOptions } from '@decant/service';
import { count, repeated } from '../arguments.ts';
import type { CommandSpec } from '../command.ts';
import { asResourceOptions, type ResourceFlags, withResourceOptions } from '../resource-options.ts';
import { runUntilSignal, withWorkOptions } from '../service-options.ts';

interface ServeFlags extends Omit<ServeOptions, 'ckan'>, ResourceFlags {
  tokenFile?: string;
  allowHost?: string[];
}

async function tokenFrom(file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return process.env.DECANT_TOKEN;
  const text = await readFile(file, 'utf8')
    .catch(rethrowPlainly)
    .catch((error) => Promise.reject(inDataset(error, file)));
  return text.trim();
}

export const serveCommand: CommandSpec<ServeFlags> = {
  name: 'serve',
  summary: 'run pipelines on their schedules, with a web page and a JSON API',
  examples: ['decant serve', 'decant serve jobs --redis env:REDIS_URL --time-zone Europe/Berlin'],
  readsNoSource: true,
  define: (command) =>
    withResourceOptions(
      withWorkOptions(command)
        .option('--state <folder>', 'where history and files are kept (default: .decant in the folder)')
        .option('--redis <url>', 'send jobs to workers through this Redis; env:NAME reads the URL from there')
        .option('--time-zone <zone>', 'of the schedules (default: UTC)')
        .optionsGroup('Access:')
        .option('--port <port>', '0 takes a free one (default: 8420)', count)
        .option('--host <address>', 'any but loopback needs a token (default: 127.0.0.1)')
        .option('--token-file <file>', 'holds the token (default: the variable DECANT_TOKEN)')
        .option('--allow-host <name>', 'a host name that clients use; needs a token (repeatable)', repeated)
        .optionsGroup('Limits:')
        .option('--max-queue <jobs>', 'how many jobs may wait or run (default: 1000)', count)
        .option('--job-seconds <seconds>', 'the time limit of each job (default: 3600)', count)
        .option('--keep-runs <runs>', 'how many runs of each pipeline are kept (default: 100)', count),
    ),
  run: ([folder], { tokenFile, allowHost, ...flags }, session) =>
    runUntilSignal(session, async (onLog) => {
      const { serve } = await import('@decant/service');
      const service = await serve({
        ...flags,
        ...asResourceOptions(flags),
        folder,
        onLog,
        allowHosts: allowHost,
        token: await tokenFrom(tokenFile),
      });
      await session.report({ url: service.url }, () => `Serving at ${service.url}`);
      return service;
    }),
};
