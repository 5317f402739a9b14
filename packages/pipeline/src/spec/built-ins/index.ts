import type { BuiltInStep } from '../plan.ts';
import { COLUMNS } from './columns.ts';
import { DESCRIPTORS } from './descriptors.ts';
import { KEYED } from './keyed.ts';
import { OUTSIDE } from './outside.ts';
import { SHELL } from './shell.ts';
import { SOURCES } from './sources.ts';
import { TABLES } from './tables.ts';
import { TARGETS } from './targets.ts';

export const BUILT_INS: ReadonlyMap<string, BuiltInStep> = new Map(
  Object.entries({ ...SOURCES, ...DESCRIPTORS, ...COLUMNS, ...TABLES, ...KEYED, ...OUTSIDE, ...SHELL, ...TARGETS }),
);
