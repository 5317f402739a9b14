export { type AggregateOptions, aggregate } from './aggregate/aggregate.ts';
export type { AggregateName, Aggregation } from './aggregate/measures.ts';
export { type CheckUniqueOptions, checkUnique } from './check-unique.ts';
export { type DropDuplicatesOptions, dropDuplicates } from './drop-duplicates.ts';
export { type JoinOptions, join } from './join/join.ts';
export { type SortKey, sort } from './sort.ts';
export type { MemoryOptions } from './spill/workspace.ts';
