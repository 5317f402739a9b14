import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { RunError } from '@decant/core';

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The shell turns an unquoted glob into many arguments, and all but the first would be taken for targets: `--mode replace`
 * would write over them. It shows as three or more files of a kind before the last target, or two that are numbered alike.
 */
export function refuseExpandedGlob(from: string, targets: readonly string[]): void {
  const isOfItsKind = (path: string): boolean =>
    extname(path) === extname(from) && path.split('/').length === from.split('/').length && isFile(path);
  const [second, third] = targets.slice(0, -1);
  if (second === undefined || !isOfItsKind(second)) return;
  const isNumberedAlike = second.replace(/\d+/g, '0') === from.replace(/\d+/g, '0');
  if (!isNumberedAlike && (third === undefined || !isOfItsKind(third))) return;
  throw new RunError(
    'INVALID_OPTION',
    'It would be written to, but looks like a source from a glob that the shell expanded.',
    {
      dataset: second,
      hint: "Put the glob in quotes, as in 'logs/*.csv'. If it is a target, put ./ before its name.",
    },
  );
}
