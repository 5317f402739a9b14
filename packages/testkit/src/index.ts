export type { Ability } from './case.ts';
export { type ConformanceTest, conformanceTests, type Enrolment } from './conformance.ts';
export { AWKWARD_NAMES, EDGE_VALUES, ORDINARY_VALUES } from './samples.ts';
