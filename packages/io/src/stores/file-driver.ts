import { stat } from 'node:fs/promises';
import type { Driver } from '@decant/core';
import { unlessMissing } from '../system-error.ts';
import { fileConnection } from './file.ts';
import { folderConnection } from './folder.ts';
import { globConnection, isGlob } from './glob.ts';
import { standardStreams } from './standard-streams.ts';

/** Files, folders, globs and the standard streams, in every registered format. */
export const fileDriver: Driver = {
  name: 'file',
  accepts: ({ scheme }) => scheme === undefined,
  async connect({ address }, format) {
    if (address === '-') return standardStreams;
    const stats = await stat(address).catch(unlessMissing);
    if (stats ? stats.isDirectory() : /[/\\]$/.test(address)) return folderConnection(address, format);
    return !stats && isGlob(address) ? globConnection(address) : fileConnection(address, format);
  },
};
