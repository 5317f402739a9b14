import { messageOf, RunError } from '@decant/core';
import { codeOf } from '../system-error.ts';

/** Loads an optional peer dependency, or says how to install it. */
export async function importPeer<Module>(
  name: string,
  load: () => Promise<Module>,
  major?: number,
  user = 'This location',
): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_MODULE_NOT_FOUND' || !messageOf(cause).includes(`'${name}'`)) throw cause;
    throw new RunError('UNSUPPORTED', `${user} needs the package ${name}.`, {
      hint: `Install it with: npm install ${name}${major ? `@${major}` : ''}`,
      cause,
    });
  }
}
