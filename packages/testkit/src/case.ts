import type { DataStore } from '@decant/core';

/**
 * - `types`: it keeps the fields' types. Without this, reading is given the fields as its schema.
 * - `keys`: it keeps and enforces the primary key and `nullable: false`.
 * - `append`, `upsert`: those modes.
 */
export type Ability = 'types' | 'keys' | 'append' | 'upsert';

export interface Case {
  readonly name: string;
  readonly needs?: readonly Ability[];
  run(store: DataStore, has: (ability: Ability) => boolean, longestText: number): Promise<void>;
}
