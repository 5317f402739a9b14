import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { RunError } from '@decant/core';
import { unlessMissing } from '@decant/io';
import type { WorkOptions } from './options.ts';

export async function specFolderOf({ folder = '.' }: WorkOptions): Promise<string> {
  if ((await stat(folder).catch(unlessMissing))?.isDirectory()) return resolve(folder);
  throw new RunError('NOT_FOUND', 'There is no such folder.', { dataset: folder });
}
