export type { ShellOptions } from './shell.ts';
export { shellTask } from './shell-task.ts';
export {
  isShellStep,
  type MultiOptions,
  multi,
  type ShellStep,
  type SingleOptions,
  type SplitOptions,
  single,
  split,
} from './steps.ts';
