export { auditRows } from './audit-rows.ts';
export { type CheckStepOptions, check, type RowCheck } from './check.ts';
export type { FieldPattern, FieldPatterns } from './field-patterns.ts';
export { findReplace, type Replacement } from './find-replace.ts';
export { dropFields, rename, select } from './pick.ts';
export { type SampleOptions, sample } from './sample.ts';
export { type FieldDefinition, setTypes } from './set-types.ts';
export { type UnpivotGroup, type UnpivotOptions, unpivot } from './unpivot.ts';
