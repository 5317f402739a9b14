// Turns the text of options into the values that the SDK takes.
import type { ReadOptions } from '@decant/core';
import { InvalidArgumentError } from 'commander';

export function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Names between commas. One that has a comma goes in double quotes. */
export function names(text: string, earlier: readonly string[] = []): string[] {
  const matches = [...text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*(?=,|$)|([^,]+))/g)];
  if (matches.length === 0) throw new InvalidArgumentError('It must name at least one.');
  return [...earlier, ...matches.map(([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare.trim())];
}

export function assignments(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const sign = text.lastIndexOf('=');
  if (sign < 1 || sign === text.length - 1) throw new InvalidArgumentError('It must have the form NAME=VALUE.');
  return { ...earlier, [text.slice(0, sign)]: text.slice(sign + 1) };
}

/** Unlike a field's name, a setting's has no `=`, and its value may have any, or be empty. */
export function settings(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const sign = text.indexOf('=');
  if (sign < 1) throw new InvalidArgumentError('It must have the form NAME=VALUE.');
  return { ...earlier, [text.slice(0, sign)]: text.slice(sign + 1) };
}

export function header(text: string): NonNullable<ReadOptions['header']> {
  if (text === 'none') return false;
  const match = /^(\d+)(?:-(\d+))?$/.exec(text);
  if (!match) throw new InvalidArgumentError('Give a line (3), a first and a last line (3-4), or none.');
  return [Number(match[1]), Number(match[2] ?? match[1])];
}
