export {
  type MultiOptions,
  multi,
  type ShellStep,
  type SingleOptions,
  type SplitOptions,
  single,
  split,
} from './steps.ts';
