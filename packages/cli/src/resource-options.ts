import type { ResourceOptions } from '@decant/service';
import type { Command } from 'commander';
import { count, repeated } from './arguments.ts';

export interface ResourceFlags {
  maxFile?: number;
  maxUnpacked?: number;
  maxArchive?: number;
  allowAddress?: string[];
  ckan?: string;
}

function mebibytes(text: string): number {
  return count(text) * 2 ** 20;
}

export function withResourceOptions(command: Command): Command {
  return command
    .optionsGroup('Resources:')
    .option('--max-file <MiB>', 'the largest upload or fetched file (default: 256)', mebibytes)
    .option('--max-unpacked <MiB>', 'the most that a file may unpack or convert to (default: 2048)', mebibytes)
    .option('--max-archive <MiB>', 'the most that all files may take (default: 10240)', mebibytes)
    .option('--allow-address <range>', 'fetch from this private address or range too (repeatable)', repeated)
    .option('--ckan <url>', 'write back to this CKAN site, with the token in DECANT_CKAN_TOKEN');
}

/** Flags under the names that the SDK has for them. */
export function asResourceOptions(flags: ResourceFlags): ResourceOptions & { ckan: ResourceOptions['ckan'] } {
  return {
    maxFileBytes: flags.maxFile,
    maxUnpackedBytes: flags.maxUnpacked,
    maxArchiveBytes: flags.maxArchive,
    allowAddresses: flags.allowAddress,
    ckan: flags.ckan === undefined ? undefined : { url: flags.ckan, token: process.env.DECANT_CKAN_TOKEN ?? '' },
  };
}
