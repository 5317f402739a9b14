import { stat } from 'node:fs/promises';
import { inDataset, RunError } from '@decant/core';
import { FileInput } from '../input/file-input.ts';
import { firstBytes } from '../input/input.ts';
import { realPathOf } from '../real-path.ts';
import { unlessMissing } from '../system-error.ts';
import { AtomicFile } from './atomic-file.ts';

/** Writes a report in HTML or XML, all or nothing. It may replace another page, but a slip of the hand loses no data. */
export async function writePage(path: string, page: string): Promise<void> {
  let file: AtomicFile | undefined;
  try {
    const existing = await stat(path).catch(unlessMissing);
    const start = existing?.isFile() && (await firstBytes(new FileInput(path, existing), 1)).toString();
    if (existing && start !== '' && start !== '<') {
      throw new RunError('ALREADY_EXISTS', 'It exists, and is not a report.', { hint: 'Choose another name.' });
    }
    file = await AtomicFile.open(await realPathOf(path), { existing, extendsExisting: false, replace: true });
    await file.write(Buffer.from(page));
    await file.prepare();
    await file.commit();
  } catch (error) {
    await file?.abort();
    throw inDataset(error, path);
  }
}
