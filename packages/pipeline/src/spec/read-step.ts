import { basename } from 'node:path';
import { isPlainObject, listNames, messageOf, quote, without } from '@decant/core';
import { isStepModule } from '../executor/command.ts';
import { didYouMean } from '../nearest.ts';
import { variableAt } from '../shell/expand.ts';
import { isShellStep } from '../shell/steps.ts';
import { BUILT_INS } from './built-ins/index.ts';
import { selector } from './built-ins/shapes.ts';
import { checkShape } from './check-shape.ts';
import { executorPlan } from './executor-step.ts';
import { findScripts, scriptNamesNear } from './find-script.ts';
import { type Report, reportUnder } from './mistake.ts';
import { modulePlan } from './module-step.ts';
import type { BuiltInStep, Plan } from './plan.ts';
import { stepShape } from './spec-shapes.ts';
import { mapTexts, type Spell, type Variables } from './variables.ts';

export interface SpecStep<Kind extends Plan = Plan> {
  readonly name: string;
  readonly plan: Kind;
  readonly validate: boolean;
  readonly cache: boolean | undefined;
  /** What the spec says, with its variables filled in. */
  readonly definition: unknown;
  /** The variables that its command reads. */
  readonly env: Readonly<Record<string, string>>;
  /** Those that the pipeline has read, up to and including this step. */
  readonly variables: ReadonlyMap<string, string>;
}

export interface Surroundings {
  readonly folder: string;
  readonly variables: Variables;
}

/** A name, a number or a date, which can't end a string or begin a comment. */
const PLAIN_IN_SQL = /^[\w.:]*(-[\w.:]+)*$/;

const inSql: Spell = (value) => (PLAIN_IN_SQL.test(value) ? value : undefined);

function filledParameters(
  written: unknown,
  isBuiltIn: boolean,
  env: Record<string, string>,
  variables: Variables,
  report: Report,
): unknown {
  const inCommand: Spell = (value, name, before, command) => {
    env[name] = value;
    return variableAt(before, command, name, value);
  };
  const spells = new Map(
    isBuiltIn
      ? [
          ['command', inCommand],
          ['query', inSql],
          ['sql', inSql],
        ]
      : [],
  );
  return mapTexts(written, (text, path) => variables.fillText(text, reportUnder(report, ...path), spells.get(path[0])));
}

function scriptPlan(script: string, parameters: Record<string, unknown> | undefined, report: Report): Plan {
  if (!isStepModule(script)) return executorPlan(script, parameters ?? {});
  const chosen = checkShape(selector.optional(), parameters?.resources, 'resources', reportUnder(report, 'resources'));
  const own = parameters && without(parameters, ['resources']);
  return modulePlan(script, chosen !== undefined && own && Object.keys(own).length === 0 ? undefined : own, chosen);
}

function builtInPlan(builtIn: BuiltInStep, written: unknown, folder: string, report: Report): Plan | undefined {
  const parameters = checkShape(builtIn.parameters, written ?? {}, 'parameters', report);
  return parameters === undefined ? undefined : builtIn.plan(parameters, folder);
}

function resolve(run: string, folder: string, report: Report): string | BuiltInStep | undefined {
  const scripts = findScripts(run, folder);
  const found = scripts[0] ?? BUILT_INS.get(run);
  if (scripts.length > 1)
    report([], `${quote(run)} could be ${listNames(scripts.map((path) => basename(path)))}. Name the file.`);
  if (found) return found;
  const near = didYouMean(run, [...scriptNamesNear(run, folder), ...BUILT_INS.keys()]);
  report([], `There is no script or built-in step ${quote(run)}. ${near}`);
  return undefined;
}

/** Gives nothing if the step has a mistake that leaves it without a plan. */
export function readStep(written: unknown, { folder, variables }: Surroundings, report: Report): SpecStep | undefined {
  const head = isPlainObject(written)
    ? { ...written, ...variables.fill(without(written, ['parameters']), report) }
    : written;
  const step = checkShape(stepShape, head, 'step', report);
  if (!step) return undefined;
  const { run, validate = false, cache } = step;
  const inParameters = reportUnder(report, 'parameters');
  try {
    const found = resolve(run, folder, reportUnder(report, 'run'));
    const env = {};
    let isFilled = true;
    const parameters = filledParameters(
      step.parameters ?? undefined,
      typeof found === 'object',
      env,
      variables,
      (path, message) => {
        isFilled = false;
        inParameters(path, message);
      },
    ) as Record<string, unknown> | undefined;
    if (!found || !isFilled) return undefined;
    const plan =
      typeof found === 'string'
        ? scriptPlan(found, parameters, inParameters)
        : builtInPlan(found, parameters, folder, inParameters);
    if (plan && validate && isShellStep(plan))
      report(['validate'], 'A shell step reads files, which have no schema to check.');
    const name = isShellStep(plan) ? plan.name : run;
    return (
      plan && {
        name,
        plan,
        validate,
        cache,
        env,
        variables: new Map(variables.used),
        definition: { run, parameters, validate },
      }
    );
  } catch (error) {
    inParameters([], messageOf(error));
    return undefined;
  }
}
