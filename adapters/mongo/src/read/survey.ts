import type { Hints } from '../server/catalog.ts';
import { type Finding, findingFor } from './finding.ts';
import { Locator } from './locator.ts';
import { Profile } from './profile.ts';

/** How many documents stand for a collection, where all of them would cost too much. */
export const SAMPLE_SIZE = 1000;

/** Looks at every value of some documents, and then decides their fields. */
export class DocumentSurvey {
  readonly #hints: Hints;
  readonly #expands: boolean;
  readonly #locator: Locator;
  readonly #profiles: Profile[] = [];

  constructor(hints: Hints, expands: boolean) {
    this.#hints = hints;
    this.#expands = expands;
    this.#locator = new Locator(expands);
  }

  get rowCount(): number {
    return this.#locator.rowCount;
  }

  /** Takes a BSON array of documents. */
  observe(array: Buffer): void {
    const { names } = this.#locator;
    for (const { columns } of this.#locator.locate(array)) {
      columns.forEach((cells, index) => {
        this.#profiles[index] ??= new Profile(this.#hints.fields.find(({ name }) => name === names[index]));
        if (cells) this.#profiles[index].observe(cells);
      });
    }
  }

  async observeAll(arrays: AsyncIterable<Buffer>): Promise<void> {
    for await (const array of arrays) this.observe(array);
  }

  /** With `withUnseen`, hinted fields count even if no document had them. */
  conclude(withUnseen: boolean): Finding[] {
    const profiles = new Map(this.#locator.names.map((name, index) => [name, this.#profiles[index]]));
    for (const hint of withUnseen ? this.#hints.fields : []) {
      const isWithinParent = hint.isNested && !this.#expands;
      const name = isWithinParent ? hint.name.split('.')[0] : hint.name;
      if (!profiles.has(name)) profiles.set(name, new Profile(isWithinParent ? { name, type: 'json' } : hint));
    }
    if (this.#expands) dropEmptyParents(profiles);
    const findings = [...profiles].map(([name, profile]) => findingFor(name, profile, this.rowCount));
    // MongoDB moves _id to the front, so only the hints know a table's order.
    const places = new Map(this.#hints.fields.map(({ name }, index) => [name, index]));
    const placeOf = ({ field }: Finding): number => places.get(field.name) ?? (field.name === '_id' ? -1 : Number.NaN);
    return findings.some((finding) => Number.isNaN(placeOf(finding)))
      ? findings
      : findings.sort((a, b) => placeOf(a) - placeOf(b));
  }
}

/** Where some documents have null and the others a nested document, the nested fields say it all. */
function dropEmptyParents(profiles: Map<string, Profile>): void {
  for (const name of [...profiles.keys()]) {
    for (const { index } of name.matchAll(/\./g)) {
      const parent = profiles.get(name.slice(0, index));
      if (parent?.valueCount === 0 && (parent.hint?.type ?? 'json') === 'json') profiles.delete(name.slice(0, index));
    }
  }
}
