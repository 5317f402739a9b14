import { checkCount, type Location, parseLocation, RunError, redact } from '@decant/core';

/** How to reach the workers. */
export interface WorkersOptions {
  /** `redis://…`, `rediss://…` or `env:NAME`. */
  redis: string;
  /** How long to go without any worker before giving up. The default is 60. */
  waitSeconds?: number;
  /** Told when no worker is connected. */
  onWaiting?: (message: string) => void;
}

const IN_ORDER = 'it has to read the rows in order';
const OWN_CODE = 'workers run no code that they are sent';

/** The options that one process has to carry out. */
const LOCAL_OPTIONS = {
  limit: ['--limit', IN_ORDER],
  query: ['--query', 'workers run no SQL that they are sent'],
  parameters: ['--parameter', 'workers run no SQL that they are sent'],
  check: ['--check', 'checks have to see all the rows together'],
  checksOnly: ['--checks-only', 'checks have to see all the rows together'],
  incremental: ['--incremental', 'workers read whole parts'],
  overlap: ['--overlap', 'workers read whole parts'],
  only: ['--only', 'workers copy one dataset at a time'],
  exclude: ['--exclude', 'workers write every field that they read, which --select chooses'],
  dataset: ['dataset', 'workers go by the location, which names it after a #'],
  steps: ['steps', OWN_CODE],
  probes: ['probes', OWN_CODE],
} as const;

export type OnWorkers<Options> = Omit<Options, keyof typeof LOCAL_OPTIONS> & WorkersOptions;

export function checkOptions(options: WorkersOptions): void {
  if (typeof options?.redis !== 'string') throw new RunError('INVALID_OPTION', 'redis must be a URL or env:NAME.');
  checkCount('waitSeconds', options.waitSeconds);
  for (const [option, [name, reason]] of Object.entries(LOCAL_OPTIONS)) {
    if (Reflect.get(options, option) === undefined) continue;
    throw new RunError('UNSUPPORTED', `${name} doesn't work with --redis: ${reason}.`, {
      hint: 'Leave out one of the two.',
    });
  }
}

/** Parses a location that workers will be told of. Its `label` is then what to tell them. */
export function sendableLocation(text: string | URL): Location {
  if (typeof text !== 'string' && !(text instanceof URL)) {
    throw new RunError('INVALID_OPTION', 'Workers need a location, for a stream exists only in this process.');
  }
  const location = parseLocation(String(text));
  const { scheme, address, label } = location;
  if (scheme === undefined || label.startsWith('env:') || !holdsSecret(address)) return location;
  throw new RunError('INVALID_OPTION', 'It holds a password or a token, which must not go into Redis.', {
    dataset: label,
    hint: 'Put the URL in an environment variable, here and for every worker, and give it as env:NAME#DATASET.',
  });
}

/** A parameter's name may be written with escapes. */
function holdsSecret(url: string): boolean {
  const plain = url.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return [url, plain].some((text) => redact(text) !== text);
}
