import { type Decimal, numberFrom, textOf, withoutExponent } from '@decant/core';

export type Numeric = number | bigint | Decimal;
export type Arithmetic = 'sum' | 'subtract' | 'multiply';

/** A number as its digits, and how many of them come after the point. */
interface Scaled {
  readonly digits: bigint;
  readonly scale: number;
}

export const IN_FLOATS: Readonly<Record<Arithmetic, (a: number, b: number) => number>> = {
  sum: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
};

export function toFloat(value: Numeric): number {
  return typeof value === 'number' ? value : Number(value.toString());
}

function scaledOf(value: Numeric): Scaled {
  const [whole, fraction = ''] = withoutExponent(textOf(value)).split('.');
  return { digits: BigInt(whole + fraction), scale: fraction.length };
}

function combine(operation: Arithmetic, a: Scaled, b: Scaled): Scaled {
  if (operation === 'multiply') return { digits: a.digits * b.digits, scale: a.scale + b.scale };
  const scale = Math.max(a.scale, b.scale);
  const [left, right] = [a, b].map((each) => each.digits * 10n ** BigInt(scale - each.scale));
  return { digits: operation === 'sum' ? left + right : left - right, scale };
}

/** Works in decimal, so that 0.1 + 0.2 is 0.3, and no digit is lost. */
export function exactly(operation: Arithmetic, a: Numeric, b: Numeric): Numeric {
  if ([a, b].some((each) => typeof each === 'number' && !Number.isFinite(each))) {
    return IN_FLOATS[operation](toFloat(a), toFloat(b));
  }
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) {
    const result = IN_FLOATS[operation](a as number, b as number);
    if (Number.isSafeInteger(result)) return result + 0;
  }
  const { digits, scale } = combine(operation, scaledOf(a), scaledOf(b));
  const text = (digits < 0n ? -digits : digits).toString().padStart(scale + 1, '0');
  return numberFrom(`${digits < 0n ? '-' : ''}${scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text}`);
}
