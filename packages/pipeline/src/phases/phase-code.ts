import { fingerprint } from './fingerprint.ts';
import type { Phase } from './phase.ts';

async function hashesOf(phases: readonly Phase[]): Promise<string[]> {
  if (phases.length === 0) return [];
  const { Closures } = await import('./closures.ts');
  const closures = new Closures();
  try {
    return phases.map(({ columns, layout, options }) => {
      const steps = layout.nodes.map(({ name, step, operator, inputs }) => [
        name,
        operator ? (operator.settings ?? operator.open) : step,
        inputs.map((input) => input.name),
      ]);
      return fingerprint([columns, steps, options], closures);
    });
  } finally {
    closures.close();
  }
}

/** Hashes of the phases' code, as it was before any of them ran. */
export class PhaseCode {
  readonly #phases: readonly Phase[];
  readonly #atStart: readonly string[];
  #latest: readonly string[];

  private constructor(phases: readonly Phase[], hashes: readonly string[]) {
    this.#phases = phases;
    this.#atStart = hashes;
    this.#latest = hashes;
  }

  static async of(phases: readonly Phase[]): Promise<PhaseCode> {
    return new PhaseCode(phases, await hashesOf(phases));
  }

  hashOf(phase: Phase): string {
    return this.#atStart[this.#phases.indexOf(phase)];
  }

  /** Call when a phase has run. Gives a later one whose variables it has changed, which skipping it would leave unset. */
  async affectedBy(phase: Phase): Promise<Phase | undefined> {
    const next = this.#phases.indexOf(phase) + 1;
    const before = this.#latest;
    this.#latest = [...before.slice(0, next), ...(await hashesOf(this.#phases.slice(next)))];
    return this.#phases.find((_, index) => this.#latest[index] !== before[index]);
  }
}
