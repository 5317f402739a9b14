import { checkList } from '../check-options.ts';
import { RunError } from '../errors.ts';
import { type Control, given, type ReadOptions, type WriteOptions } from '../options.ts';
import { checkReshapeOptions, type ReshapeOptions } from '../steps/reshape.ts';
import { checkSteps, type Step } from '../steps/step.ts';

/** How to read the source, change its fields and write the targets. */
export interface CopyOptions
  extends ReadOptions,
    ReshapeOptions,
    Control,
    Pick<WriteOptions, 'mode' | 'key' | 'evolve' | 'deleteMissing' | 'allowEmpty'> {
  /** The targets' format. `format` is the source's. */
  to?: string;
  /** The delimiter of new CSV targets. `delimiter` is the source's. */
  toDelimiter?: string;
  /** Steps of your own, which run after the built-in ones. */
  steps?: readonly Step[];
  /** A location for the rows that can't be read or written. Without it, the first such row stops the copy. */
  rejects?: string | URL;
  /** With more bad rows than this, nothing is written. */
  maxRejects?: number;
  /** When copying a whole store, only these datasets. */
  only?: readonly string[];
  /** Upserts only the rows in which this field of the source is at or near the greatest value that the target has. */
  incremental?: string;
  /** How far before the target's cursor to start: a duration such as `15m` (default `1h`), or a number (default 1000). */
  overlap?: string | number;
  /** Connects to both ends and gives the plan, but writes nothing. */
  dryRun?: boolean;
}

export function checkCopyOptions(options: CopyOptions, targetCount: number): void {
  for (const list of ['key', 'only'] as const) checkList(list, options[list]);
  checkSteps(options.steps);
  checkReshapeOptions(options);
  const { incremental, mode = 'upsert', overlap, maxRejects, rejects, deleteMissing, limit, exclude = [] } = options;
  const faults: [boolean, string][] = [
    [targetCount === 0, 'A copy needs at least one target.'],
    [incremental !== undefined && mode !== 'upsert', '--incremental works only with --mode upsert.'],
    [incremental === undefined && overlap !== undefined, '--overlap needs --incremental.'],
    [
      incremental !== undefined && limit !== undefined,
      '--limit would move the cursor past rows that --incremental then never copies.',
    ],
    [
      incremental !== undefined && exclude.includes(incremental),
      '--exclude would leave out the field that --incremental needs in the target.',
    ],
    [rejects === undefined && maxRejects !== undefined, '--max-rejects needs --rejects.'],
    [
      deleteMissing === true && limit !== undefined,
      '--delete-missing with --limit would delete rows that the source still has.',
    ],
    [
      deleteMissing === true && rejects !== undefined,
      '--delete-missing with --rejects would delete the rows that are rejected.',
    ],
  ];
  const fault = faults.find(([applies]) => applies);
  if (fault) throw new RunError('INVALID_OPTION', fault[1]);
}

/** The options for the source, and those for each target. One that is unknown goes to the source, which refuses it. */
export function splitCopyOptions(options: CopyOptions): { reading: ReadOptions; writing: WriteOptions } {
  const { signal, onProgress, exclude, rename, names, steps, rejects, maxRejects, only, overlap, dryRun, ...forEnds } =
    options;
  const { to, toDelimiter, incremental, mode, key, evolve, deleteMissing, allowEmpty, ...reading } = forEnds;
  const writing = given<WriteOptions>({
    mode: mode ?? (incremental !== undefined || deleteMissing ? 'upsert' : undefined),
    key,
    evolve,
    deleteMissing,
    allowEmpty,
    format: to,
    delimiter: toDelimiter,
    expand: reading.expand,
  });
  return { reading, writing };
}
