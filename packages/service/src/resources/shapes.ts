// The JSON of the resources API, which docs/resources.md describes.
import type { BadRowSummary, DescribedField, Notice, ReadOptions, TableFacts } from '@decant/core';
import type { Audit } from '@decant/quality';
import type { JobError } from '../queue/job.ts';

/** The reading options that a request may give. None of them names a path or a database. */
export interface Corrections
  extends Pick<
    ReadOptions,
    'format' | 'types' | 'encoding' | 'delimiter' | 'quote' | 'header' | 'range' | 'nulls' | 'padShortRows' | 'expand'
  > {
  dataset?: string;
}

export type ResourceState = 'fetching' | 'queued' | 'extracting' | 'ready' | 'failed';

export interface ArchivedFile {
  /** SHA-256, in hexadecimal. */
  readonly hash: string;
  readonly size: number;
  readonly mediaType?: string;
  readonly charset?: string;
  /** About how it arrived. */
  readonly notices: readonly Notice[];
}

/** What is known of a file, even if its rows can't be read. */
export interface Outline {
  readonly format?: string;
  /** The sheets of a workbook, the tables of a page or the resources of a package. */
  readonly datasets: readonly string[];
  /** The one that was read. */
  readonly dataset?: string;
  readonly rowCount?: number;
  readonly fieldCount?: number;
  readonly badRowCount?: number;
}

export interface CkanLink {
  /** Its id in CKAN. */
  readonly resource: string;
  readonly state: 'pending' | 'written' | 'failed';
  readonly error?: JobError;
}

/** An uploaded or fetched file, as the API gives it. */
export interface Resource {
  readonly id: string;
  readonly name: string;
  /** The host that it comes from. The rest of a URL may hold a secret. */
  readonly host: string | null;
  readonly createdAt: string;
  readonly state: ResourceState;
  readonly file: ArchivedFile | null;
  readonly corrections: Corrections;
  /** How many times it has been corrected. */
  readonly revision: number;
  readonly outline: Outline | null;
  readonly error: JobError | null;
  readonly ckan: CkanLink | null;
}

/** A page of resources, as the API gives it. */
export interface ResourceList {
  /** The latest first. */
  readonly resources: readonly Resource[];
  /** The `before` that gives the older ones, if there are any. */
  readonly next: number | null;
  readonly counts: Readonly<Partial<Record<ResourceState, number>>>;
  readonly maxFileBytes: number;
}

export const EXTRACTION_VERSION = 1;

/** What the resource worker found in a file. */
export interface Extraction extends Omit<TableFacts, 'metadata'> {
  readonly version: typeof EXTRACTION_VERSION;
  readonly rowCount: number;
  readonly fields: readonly DescribedField[];
  /** The first rows, as text. */
  readonly preview: readonly (readonly (string | null)[])[];
  readonly badRows: BadRowSummary;
  readonly notices: readonly Notice[];
  readonly audit: Audit;
}
