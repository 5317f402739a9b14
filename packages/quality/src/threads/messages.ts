import { Decimal, type Field, isPlainObject } from '@decant/core';
import type { Budget } from '../statistics/budget.ts';
import type { FieldState } from '../statistics/field-statistics.ts';
import type { SharedBatch } from './shared-batch.ts';

/** The thread's fields are in the order in which it adopted them, in batches and in summaries alike. */
export type Request =
  | { readonly kind: 'adopt'; readonly field: Field; readonly budget: Budget; readonly state: FieldState }
  | { readonly kind: 'probe'; readonly batch: SharedBatch }
  | { readonly kind: 'summarize' };

/** The count of batches that the thread has finished, while it is still starting. */
export const NOT_READY = -1;

function replacing(value: unknown, replace: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => replacing(item, replace));
  if (!isPlainObject(value)) return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replacing(item, replace)]));
}

/** Cloning would strip a Decimal of its class, so it travels as a boxed string, which nothing else is. */
export function boxDecimals(value: unknown): unknown {
  return replacing(value, (leaf) => (leaf instanceof Decimal ? Object(leaf.digits) : leaf));
}

export function unboxDecimals(value: unknown): unknown {
  return replacing(value, (leaf) => (leaf instanceof String ? new Decimal(String(leaf)) : leaf));
}
