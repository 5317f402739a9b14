import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { WriteMode } from 'decant';
import { scratch } from '../helpers.ts';
import type { Line } from './proxy.ts';

/** A dataset that doesn't exist yet. */
export interface Place {
  readonly location: string;
  /** Another dataset in the same store, if it holds several. */
  readonly neighbour?: string;
  /** What the store has besides finished datasets. */
  leftovers(): Promise<string[]>;
}

export interface Store {
  readonly name: string;
  readonly modes: readonly WriteMode[];
  /** If the location doesn't tell. */
  readonly format?: string;
  /** For a load, where the usual number would be slow. */
  readonly rowCount?: number;
  /** An append or upsert shows before its commit, and after a kill until the next run. */
  readonly journals?: boolean;
  /** What a killed run leaves can't be told from a live run's, until it is old. */
  readonly keepsLeftovers?: boolean;
  /** Nothing can keep a replace from landing just before an append's last request. */
  readonly lacksLocks?: boolean;
  readonly line?: Line;
  newPlace(): Place | Promise<Place>;
}

export const FILE_MODES = ['create', 'append', 'replace'] as const;
export const DATABASE_MODES = [...FILE_MODES, 'upsert'] as const;

function inPackage(file: string, path: (name: string) => string) {
  const descriptor = path('package/datapackage.json');
  const { resources } = existsSync(descriptor) ? JSON.parse(readFileSync(descriptor, 'utf8')) : { resources: [] };
  const named = resources.map((resource) => `package/${resource.path}`);
  return ['package', 'package/data', 'package/datapackage.json', ...named].includes(file);
}

/** `@` stands for the dataset's name. `finished` matches the files that belong in its folder. */
function local(
  name: string,
  location: string,
  finished: RegExp | typeof inPackage,
  traits: Partial<Store> = {},
): Store {
  const newPlace = () => {
    const path = scratch();
    return {
      location: path(location.replace('@', 't')),
      neighbour: location.includes('@') ? path(location.replace('@', 'u')) : undefined,
      leftovers: async () =>
        readdirSync(path(), { recursive: true }).filter(
          (file) => !(finished instanceof RegExp ? finished.test(file) : finished(file, path)),
        ),
    };
  };
  return { name, modes: FILE_MODES, newPlace, ...traits };
}

/** Formats that reach the disk in one and the same way. */
export const PLAIN_FILES = [
  local('CSV', 't.csv', /^t\.csv$/),
  local('JSON', 't.json', /^t\.json$/),
  local('NDJSON', 't.ndjson', /^t\.ndjson$/),
  local('YAML', 't.yaml', /^t\.yaml$/, { rowCount: 100 }),
  local('gzip', 't.csv.gz', /^t\.csv\.gz$/),
  local('Parquet', 't.parquet', /^t\.parquet$/),
  local('HTML', 'page.html#@', /^page\.html$/, { rowCount: 100 }),
  local('a zipped Data Package', 'package.zip#@', /^package\.zip$/),
];

export const LOCAL_STORES = [
  ...PLAIN_FILES,
  local('a folder', 'folder/#@', /^folder(\/[tu]\.csv)?$/),
  local('a workbook', 'book.xlsx#@', /^book\.xlsx$/),
  local('a Data Package', 'package/datapackage.json#@', inPackage),
  local('a folder of YAML', 'records', /^records(\/record_\d+\.yml)?$/, { format: 'yaml-dir', rowCount: 5 }),
  local('SQLite', 'shop.db#@', /^shop\.db$/, { modes: DATABASE_MODES }),
];
