// How the steps of a spec fall into the tasks of a sequence, and when each task's checkpoint will do.

import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { parseLocation, stringifyJson } from '@decant/core';
import { isGlob, matchesOf, unlessMissing } from '@decant/io';
import { localPathOf } from '../local-path.ts';
import { filesIn } from '../sequence/files.ts';
import { scriptFiles } from '../sequence/script-files.ts';
import type { Site, Task } from '../sequence/task.ts';
import { isShellStep, type ShellStep } from '../shell/steps.ts';
import type { StreamPlan } from './plan.ts';
import type { SpecStep } from './read-step.ts';

/** Beside a spec, it holds a working folder for each pipeline. */
export const OUTPUT = 'output';

export type StreamSegment = SpecStep<StreamPlan>[];
export type Segment = StreamSegment | SpecStep<ShellStep>;

/** Steps on rows run together, up to a shell step or to the end of one that is cached. */
export function segmentsOf(steps: readonly SpecStep[]): Segment[] {
  const segments: Segment[] = [];
  for (const { plan, ...step } of steps) {
    const last = segments.at(-1);
    if (isShellStep(plan)) segments.push({ ...step, plan });
    else if (Array.isArray(last) && !last.at(-1)?.cache) last.push({ ...step, plan });
    else segments.push([{ ...step, plan }]);
  }
  return segments;
}

/** Whether the shell steps with which these end include a `split`. */
export function followsSplit(segments: readonly Segment[]): boolean {
  const last = segments.at(-1);
  if (!last || Array.isArray(last)) return false;
  return last.plan.shell === 'split' || followsSplit(segments.slice(0, -1));
}

/** Steps that feed a shell step are skipped as it is, unless they write somewhere. Others only if they are cached. */
export function reuseOf(steps: StreamSegment, place: { isFirst: boolean; isLast: boolean }): Task['reuse'] {
  const plans = steps.map(({ plan }) => plan);
  const isWanted = steps.at(-1)?.cache ?? (!place.isLast && !plans.some(({ hasEffects }) => hasEffects));
  const reads = plans.flatMap((plan) => plan.reads ?? []);
  if (!isWanted || steps.some(({ cache }) => cache === false) || reads.includes('-')) return 'never';
  const isLive =
    (place.isFirst && plans[0].script !== undefined) || reads.some((location) => localPathOf(location) === undefined);
  return isLive ? 'unless scheduled' : 'always';
}

/** A package's tables lie beside its descriptor, and SQLite's newest rows may lie in its write-ahead log. */
async function filesAt(path: string): Promise<readonly string[]> {
  const stats = await stat(path).catch(unlessMissing);
  if (!stats) return isGlob(path) ? matchesOf(path) : [];
  const isOwnOutput = (each: string): boolean => basename(each) === OUTPUT || basename(each) === 'node_modules';
  if (stats.isDirectory()) return (await filesIn(path, isOwnOutput)).files;
  if (path.endsWith('datapackage.json')) return filesAt(dirname(path));
  return stats.isFile()
    ? [path, ...((await stat(`${path}-wal`).catch(unlessMissing))?.size ? [`${path}-wal`] : [])]
    : [];
}

/** The steps as the spec has them, and the content of the scripts and files that they read. */
export async function recipeOf(steps: StreamSegment, settings: unknown, site: Site): Promise<string> {
  const contents: unknown[] = [];
  for (const script of steps.flatMap(({ plan }) => plan.script ?? [])) {
    for (const file of await scriptFiles(script)) contents.push([basename(file), await site.digestOf(file)]);
  }
  for (const location of steps.flatMap(({ plan }) => plan.reads ?? [])) {
    const path = localPathOf(location);
    if (path === undefined) contents.push(parseLocation(location).address);
    else for (const file of await filesAt(path)) contents.push([basename(file), await site.digestOf(file)]);
  }
  return stringifyJson([steps.map(({ definition }) => definition), settings, contents]);
}
