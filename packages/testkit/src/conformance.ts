import type { DataStore } from '@decant/core';
import type { Ability } from './case.ts';
import { MODE_CASES } from './mode-cases.ts';
import { STORE_CASES } from './store-cases.ts';
import { VALUE_CASES } from './value-cases.ts';

export interface Enrolment {
  /** Opens a new, empty store. The suite closes it. */
  createStore(): DataStore | Promise<DataStore>;
  readonly supports: readonly Ability[];
}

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
export function conformanceTests({ createStore, supports }: Enrolment): ConformanceTest[] {
  const has = (ability: Ability): boolean => supports.includes(ability);
  return [...VALUE_CASES, ...MODE_CASES, ...STORE_CASES]
    .filter(({ needs = [] }) => needs.every(has))
    .map((test) => ({
      name: test.name,
      async run() {
        const store = await createStore();
        try {
          await test.run(store, has);
        } finally {
          await store.close();
        }
      },
    }));
}
