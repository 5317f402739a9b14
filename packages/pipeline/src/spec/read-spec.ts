import { basename, dirname } from 'node:path';
import { distinctNames, isPlainObject, messageOf, quote, without } from '@decant/core';
import { Cron } from 'croner';
import { z } from 'zod';
import { isShellStep } from '../shell/steps.ts';
import { checkShape } from './check-shape.ts';
import { locationIn } from './locations.ts';
import { type Mistake, type Report, reportUnder } from './mistake.ts';
import { readStep, type SpecStep } from './read-step.ts';
import { settingsShape } from './spec-shapes.ts';
import { Variables } from './variables.ts';
import { readYamlFile } from './yaml-file.ts';

/** A pipeline of a spec file, as far as its mistakes let it be read. */
export interface SpecPipeline {
  readonly id: string;
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly title?: string;
  readonly description?: string;
  readonly schedule?: string;
  /** The pipelines that it names, each with the way to report a mistake there. */
  readonly needs: readonly { readonly written: string; readonly report: Report }[];
  /** The locations of the Data Packages that must exist. */
  readonly packages: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly input?: string;
  readonly steps: readonly SpecStep[];
  readonly variables: Variables;
  readonly mistakes: readonly Mistake[];
}

type Values = Readonly<Record<string, string | undefined>>;
type Identity = Pick<SpecPipeline, 'id' | 'name' | 'file' | 'line'>;

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]*$/u;
const pipelineShape = settingsShape.extend({ pipeline: z.array(z.unknown()).min(1) });

function checkSchedule(cron: string, report: Report): void {
  try {
    if (!/^(@\w+|(\S+\s+){4}\S+)$/.test(cron.trim()))
      throw new Error('It needs five fields: minute, hour, day, month and weekday.');
    if (!new Cron(cron, { timezone: 'UTC' }).nextRun()) throw new Error('It never comes.');
  } catch (error) {
    report([], `${quote(cron)} is not a schedule. ${messageOf(error).replace(/^CronPattern: /, '')}`);
  }
}

function readSteps(written: unknown, folder: string, variables: Variables, report: Report): SpecStep[] {
  const steps = (Array.isArray(written) ? written : []).flatMap(
    (step, index) => readStep(step, { folder, variables }, reportUnder(report, index)) ?? [],
  );
  const names = distinctNames(steps.map(({ name }) => name));
  return steps.map((step, index) => ({ ...step, name: names[index] }));
}

function readPipeline(
  written: unknown,
  identity: Identity,
  values: Values,
  lineOf: (path: readonly PropertyKey[]) => number,
): SpecPipeline {
  const { file, name } = identity;
  const folder = dirname(file);
  const mistakes: Mistake[] = [];
  const own = isPlainObject(written) ? written : {};
  const variables = new Variables(values);
  const report: Report = (path, message) => {
    mistakes.push({ file, line: lineOf(path), message: variables.conceal(message) });
    mistakes.sort((a, b) => a.line - b.line);
  };
  if (!NAME.test(name)) report([], "A pipeline's name has only letters, digits, spaces, dots, dashes and underscores.");
  const filled = own === written ? { ...own, ...variables.fill(without(own, ['pipeline']), report) } : written;
  const settings = checkShape(pipelineShape, filled, name, report);
  const { title, description, schedule, dependencies = [], environment = {}, input } = settings ?? {};
  const [[key, cron] = []] = Object.entries(schedule ?? {});
  if (key && cron) checkSchedule(cron, reportUnder(report, 'schedule', key));
  variables.define(environment);
  const steps = readSteps(own.pipeline, folder, variables, reportUnder(report, 'pipeline'));
  if (input !== undefined && mistakes.length === 0 && !isShellStep(steps[0].plan)) {
    report(['input'], '"input" is for a pipeline that begins with a shell step. Use "load".');
  }
  const needs = dependencies.flatMap((each, index) => {
    const id = typeof each === 'string' ? each : 'pipeline' in each ? each.pipeline : undefined;
    return id === undefined ? [] : [{ written: id, report: reportUnder(report, 'dependencies', index) }];
  });
  const packages = dependencies.flatMap((each) =>
    typeof each === 'object' && 'datapackage' in each ? locationIn(each.datapackage, folder) : [],
  );
  const located = input && locationIn(input, folder);
  return {
    ...identity,
    title,
    description,
    schedule: cron,
    needs,
    packages,
    environment,
    input: located,
    steps,
    variables,
    mistakes,
  };
}

/** A file that can't be read gives one invalid pipeline, whose id is the file's path. `prefix` begins each id. */
export async function readSpec(file: string, prefix: string, values: Values): Promise<SpecPipeline[]> {
  const { content, mistakes, lineOf } = await readYamlFile(file);
  const identityOf = (name: string): Identity => ({ id: `${prefix}/${name}`, name, file, line: lineOf([name]) });
  if (isPlainObject(content) || content === null) {
    return Object.entries(content ?? {})
      .filter(([name]) => !name.startsWith('x-'))
      .map(([name, written]) => readPipeline(written, identityOf(name), values, (path) => lineOf([name, ...path])));
  }
  const misshapen = { file, line: 1, message: 'The file must be a mapping of names to pipelines.' };
  const empty = { needs: [], packages: [], environment: {}, steps: [], variables: new Variables({}) };
  return [{ ...identityOf(basename(file)), ...empty, mistakes: mistakes.length > 0 ? mistakes : [misshapen] }];
}
