import { relative } from 'node:path';
import { counted, RunError } from '@decant/core';

/** The keys and indexes that lead to a part of a YAML document. */
export type KeyPath = readonly PropertyKey[];

/** Notes a mistake at a part of what is being read. */
export type Report = (path: KeyPath, message: string) => void;

/** A fault in a spec file. */
export interface Mistake {
  /** An absolute path. */
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

export function reportUnder(report: Report, ...prefix: KeyPath): Report {
  return (path, message) => report([...prefix, ...path], message);
}

export function describeMistake({ file, line, message }: Mistake): string {
  return `${relative('.', file)}:${line}: ${message}`;
}

/** A pipeline that was to run has mistakes, so none ran. */
export class InvalidSpecError extends RunError {
  override readonly name: string = 'InvalidSpecError';
  readonly mistakes: readonly Mistake[];

  constructor(mistakes: readonly Mistake[]) {
    const heading = `Nothing ran, because of ${counted(mistakes.length, 'mistake')}.`;
    super('INVALID_OPTION', [heading, ...mistakes.map(describeMistake)].join('\n  '));
    this.mistakes = mistakes;
  }

  override toJSON(): object {
    return { ...super.toJSON(), mistakes: this.mistakes };
  }
}

export function refuseMistakes(pipelines: readonly { readonly mistakes: readonly Mistake[] }[]): void {
  const mistakes = pipelines.flatMap((pipeline) => pipeline.mistakes);
  if (mistakes.length > 0) throw new InvalidSpecError(mistakes);
}
