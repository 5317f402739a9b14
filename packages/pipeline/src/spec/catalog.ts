import { readFile, stat } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { quote, RunError } from '@decant/core';
import { unlessMissing } from '@decant/io';
import { glob } from 'tinyglobby';
import { didYouMean } from '../nearest.ts';
import { InvalidSpecError } from './mistake.ts';
import { readSpec, type SpecPipeline } from './read-spec.ts';

export const SPEC_FILE = 'pipeline-spec.yaml';

/** What a step has unpacked or fetched is data, whatever it is called. */
const NEVER_SEARCHED = ['**/node_modules/**', '**/{tmp_,}step_[0-9][0-9][0-9]*_*/**'];

async function specFilesIn(folder: string): Promise<string[]> {
  if (!(await stat(folder).catch(unlessMissing))?.isDirectory()) {
    throw new RunError('NOT_FOUND', 'There is no such folder.', { dataset: folder });
  }
  const listed = (await readFile(join(folder, '.dpp_spec_ignore'), 'utf8').catch(unlessMissing)) ?? '';
  const ignored = listed
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => posix.join(line.startsWith('/') ? '.' : '**', line, '**'));
  const options = { cwd: folder, ignore: [...NEVER_SEARCHED, ...ignored], followSymbolicLinks: false };
  const files = await glob(`**/${SPEC_FILE}`, options);
  return files.sort((a, b) => (posix.dirname(a) < posix.dirname(b) ? -1 : 1));
}

function idOf(...parts: string[]): string {
  return `./${posix.join(...parts)}`;
}

/** The pipelines below a folder, and which of them need which. */
export class Catalog {
  readonly pipelines: readonly SpecPipeline[];
  readonly #byId: ReadonlyMap<string, SpecPipeline>;
  readonly #dependencies = new Map<SpecPipeline, SpecPipeline[]>();

  private constructor(pipelines: readonly SpecPipeline[]) {
    this.pipelines = pipelines;
    this.#byId = new Map(pipelines.map((pipeline) => [pipeline.id, pipeline]));
    for (const pipeline of pipelines) this.#link(pipeline);
    for (const pipeline of pipelines) this.#checkCycle(pipeline);
  }

  static async of(folder: string, variables: Readonly<Record<string, string>> = {}): Promise<Catalog> {
    const values = { ...process.env, ...variables };
    const pipelines: SpecPipeline[] = [];
    for (const file of await specFilesIn(folder)) {
      pipelines.push(...(await readSpec(resolve(folder, file), posix.dirname(`./${file}`), values)));
    }
    return new Catalog(pipelines);
  }

  dependenciesOf(pipeline: SpecPipeline): readonly SpecPipeline[] {
    return this.#dependencies.get(pipeline) ?? [];
  }

  /** An id may lack its `./`. One that ends in `%` stands for all that begin so. */
  named(wanted: string): SpecPipeline[] {
    const id = wanted.startsWith('./') ? wanted : `./${wanted}`;
    const found = this.pipelines.filter((each) =>
      id.endsWith('%') ? each.id.startsWith(id.slice(0, -1)) : each.id === id,
    );
    if (found.length > 0) return found;
    const unread = this.#byId.get(idOf(posix.dirname(id), SPEC_FILE));
    if (unread) throw new InvalidSpecError(unread.mistakes);
    const hint = didYouMean(id, [...this.#byId.keys()]) ?? `No ${SPEC_FILE} is in this folder or below it.`;
    throw new RunError('NOT_FOUND', `There is no pipeline ${quote(wanted)}.`, { hint });
  }

  /** These and all that they need, each after its dependencies. */
  inOrder(pipelines: readonly SpecPipeline[]): SpecPipeline[] {
    const seen = new Set<SpecPipeline>();
    const visit = (pipeline: SpecPipeline): SpecPipeline[] =>
      seen.size === seen.add(pipeline).size ? [] : [...this.dependenciesOf(pipeline).flatMap(visit), pipeline];
    return pipelines.flatMap(visit);
  }

  /** A dependency's id starts from the spec's own folder, or else from the catalog's. */
  #link(pipeline: SpecPipeline): void {
    const found = pipeline.needs.map(({ written, report }) => {
      const ids = [idOf(posix.dirname(pipeline.id), written), idOf(written)];
      const candidates = ids.flatMap((id) => this.#byId.get(id) ?? []);
      const dependency = candidates.find((each) => each !== pipeline) ?? candidates.at(0);
      if (!dependency)
        report([], `There is no pipeline ${quote(written)}. ${didYouMean(written, [...this.#byId.keys()])}`);
      return dependency;
    });
    this.#dependencies.set(
      pipeline,
      found.filter((each) => each !== undefined),
    );
  }

  #checkCycle(pipeline: SpecPipeline): void {
    const seen = new Set<SpecPipeline>();
    const wayBack = (from: SpecPipeline): string[] | undefined => {
      for (const next of this.dependenciesOf(from)) {
        const rest = next === pipeline ? [] : seen.size === seen.add(next).size ? undefined : wayBack(next);
        if (rest) return [next.id, ...rest];
      }
      return undefined;
    };
    const way = wayBack(pipeline);
    if (way)
      pipeline.needs[0].report([], `The dependencies go round in a circle: ${[pipeline.id, ...way].join(' → ')}.`);
  }
}
