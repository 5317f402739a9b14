import type { DataStore } from '@decant/core';
import type { Ability } from './case.ts';
import { MODE_CASES } from './mode-cases.ts';
import { STORE_CASES } from './store-cases.ts';
import { VALUE_CASES } from './value-cases.ts';

/** An adapter, as the conformance suite needs to know it. */
export interface Enrolment {
  /** Opens a new, empty store. The suite closes it. */
  createStore(): DataStore | Promise<DataStore>;
  /** What it can do beyond creating, replacing and reading. */
  readonly supports: readonly Ability[];
  /** The most characters that a cell can hold, if there is such a limit. */
  readonly longestText?: number;
}

/** One test, which rejects if the adapter fails it. */
export interface ConformanceTest {
  readonly name: string;
  run(): Promise<void>;
}

/**
 * The tests that every adapter passes, for any test runner:
 *
 * ```ts
 * for (const { name, run } of conformanceTests({ createStore, supports: ['append'] })) test(name, run);
 * ```
 */
export function conformanceTests({
  createStore,
  supports,
  longestText = Number.POSITIVE_INFINITY,
}: Enrolment): ConformanceTest[] {
  const has = (ability: Ability): boolean => supports.includes(ability);
  return [...VALUE_CASES, ...MODE_CASES, ...STORE_CASES]
    .filter(({ needs = [] }) => needs.every(has))
    .map((test) => ({
      name: test.name,
      async run() {
        const store = await createStore();
        try {
          await test.run(store, has, longestText);
        } finally {
          await store.close();
        }
      },
    }));
}
