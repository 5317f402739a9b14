// From the list that users write to nodes and edges. A bad layout is refused here, before anything runs.
import { quote, RunError, SourceStream, TargetStream } from '@decant/core';
import { labelOfStream } from './label.ts';
import type { AnyRow, Operator } from './operator.ts';
import { type RowsStep, toOperator } from './to-operator.ts';

export type SingleStep<Row = AnyRow> = RowsStep<Row> | TargetStream;

/** What a list of steps may hold. */
export type GraphStep<Row = AnyRow> = SingleStep<Row> | Branches<Row> | Stages<Row>;

export class Branches<Row = AnyRow> {
  constructor(readonly lists: readonly (readonly GraphStep<Row>[])[]) {}
}

export class Route<Row = AnyRow> {
  constructor(
    readonly step: SingleStep<Row>,
    readonly outputs: readonly SingleStep<Row>[],
  ) {}
}

type Stage<Row> = readonly (SingleStep<Row> | Route<Row>)[];

export class Stages<Row = AnyRow> {
  constructor(readonly stages: readonly Stage<Row>[]) {}
}

/** Each list of steps gets every row. The step after them gets the rows of the first list, then of the second, and so on. */
export function branch<Row = AnyRow>(...lists: readonly (readonly GraphStep<Row>[])[]): Branches<Row> {
  return new Branches(lists);
}

/** Steps in stages. Each but those of the last stage says, with `route`, which steps of the next stage get its rows. */
export function stages<Row = AnyRow>(...all: readonly Stage<Row>[]): Stages<Row> {
  return new Stages(all);
}

/** Within `stages`, names the steps of the next stage that get a step's rows. */
export function route<Row = AnyRow>(step: SingleStep<Row>, ...outputs: readonly SingleStep<Row>[]): Route<Row> {
  return new Route(step, outputs);
}

export interface Node {
  /** No other node of the layout has it. */
  readonly name: string;
  readonly step: SingleStep;
  /** Unless it is a target. */
  readonly operator: Operator | undefined;
  readonly inputs: readonly Node[];
}

function badLayout(step: string, problem: string, hint?: string): RunError {
  return new RunError('INVALID_OPTION', problem, { step, hint });
}

function ownName(step: SingleStep): string {
  return step instanceof TargetStream ? labelOfStream(step, 'target') : toOperator(step).name;
}

function checkList(list: unknown, what: string): void {
  if (!Array.isArray(list) || list.length === 0)
    throw new RunError('INVALID_OPTION', `${what} must be an array of at least one step.`);
}

export class Layout {
  /** Each after all that lead to it. */
  readonly nodes: Node[] = [];
  readonly ends: readonly Node[];

  constructor(steps: readonly GraphStep[]) {
    this.ends = this.#list(steps, []);
  }

  /** The nodes that take the rows which the layout is given, if it is given any. */
  get entries(): Node[] {
    return this.nodes.filter(({ step, inputs }) => inputs.length === 0 && !(step instanceof SourceStream));
  }

  /** Refuses a layout that can't run with a source from outside, or without one. */
  checkFeeding(isFed: boolean): void {
    const { entries, nodes } = this;
    if (isFed && entries.length === 0 && nodes.length > 0)
      throw badLayout(nodes[0].name, 'It is a source, so the rows that come before it would go nowhere.');
    const starved = isFed ? undefined : entries.find(({ operator }) => !operator?.isSource);
    if (starved)
      throw badLayout(starved.name, 'Nothing gives it rows.', 'Begin with source(…), or name a source to run it on.');
  }

  #list(steps: readonly GraphStep[], inputs: readonly Node[]): readonly Node[] {
    return steps.reduce((before: readonly Node[], step) => {
      if (step instanceof Stages) return this.#stages(step.stages, before);
      if (!(step instanceof Branches)) return [this.#node(step, before)];
      checkList(step.lists, 'The branches');
      return step.lists.flatMap((list) => {
        checkList(list, 'A branch');
        return this.#list(list, before);
      });
    }, inputs);
  }

  #node(step: SingleStep, inputs: readonly Node[]): Node {
    const wanted = ownName(step);
    let name = wanted;
    for (let count = 2; this.nodes.some((node) => node.name === name); count++) name = `${wanted} ${count}`;
    if (step instanceof SourceStream && inputs.length > 0) {
      const problem = `It is a source, so the rows of ${quote(inputs[0].name)} would go nowhere.`;
      throw badLayout(name, problem, 'To add its rows to those, use concatenate(…).');
    }
    const node = { name, step, operator: step instanceof TargetStream ? undefined : toOperator(step), inputs };
    this.nodes.push(node);
    return node;
  }

  #stages(all: readonly Stage<AnyRow>[], inputs: readonly Node[]): Node[] {
    checkList(all, 'The stages');
    let before: { node: Node; outputs: readonly SingleStep[] }[] = [];
    for (const [index, stage] of all.entries()) {
      checkList(stage, `Stage ${index + 1}`);
      const routes = stage.map((each) => (each instanceof Route ? each : new Route(each, [])));
      for (const { node, outputs } of before) {
        const stray = outputs.find((output) => !routes.some(({ step }) => step === output));
        if (stray) throw badLayout(node.name, `Its output ${quote(ownName(stray))} is not in the next stage.`);
      }
      const isLast = index === all.length - 1;
      before = routes.map(({ step, outputs }) => {
        const feeders = before.filter((each) => each.outputs.includes(step)).map(({ node }) => node);
        const node = this.#node(step, index === 0 ? inputs : feeders);
        if (index > 0 && feeders.length === 0) throw badLayout(node.name, `No step of stage ${index} leads to it.`);
        if (isLast && outputs.length > 0) throw badLayout(node.name, 'It is in the last stage, but has outputs.');
        if (!isLast && outputs.length === 0)
          throw badLayout(node.name, 'It is not in the last stage, but has no outputs.', 'Give it some with route(…).');
        return { node, outputs };
      });
    }
    return before.map(({ node }) => node);
  }
}
