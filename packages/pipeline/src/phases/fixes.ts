import { Decimal, decimalFrom } from '@decant/core';

function capitalize(text: string): string {
  return text.toLowerCase().replace(/^./u, (first) => first.toUpperCase());
}

function abs(number: number | bigint | Decimal): unknown {
  if (number instanceof Decimal) return decimalFrom(number.toString().replace(/^-/, ''));
  return typeof number === 'bigint' ? (number < 0n ? -number : number) : Math.abs(number);
}

export const FIXES = {
  strip: (text: string): string => text.trim(),
  upper: (text: string): string => text.toUpperCase(),
  lower: (text: string): string => text.toLowerCase(),
  capitalize,
  title: (text: string): string => text.replace(/\p{L}[\p{L}\p{M}'’]*/gu, capitalize),
  abs,
};

export type NumberFix = 'abs';
export type TextFix = Exclude<keyof typeof FIXES, NumberFix>;
