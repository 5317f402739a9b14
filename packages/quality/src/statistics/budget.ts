/** How much memory the statistics of one field may use. */
export interface Budget {
  /** Up to this many different values are counted exactly. */
  readonly exactValues: number;
  /** Past that, the estimate uses 2^precision bytes. */
  readonly precision: number;
  /** Quantiles come from all the values up to this many, and from a sample of at least half as many beyond. */
  readonly sampleSize: number;
}

function within(least: number, wanted: number, most: number): number {
  return Math.floor(Math.max(least, Math.min(wanted, most)));
}

/** The fields of a wide table share what a narrow one's have each. */
export function budgetFor(fieldCount: number): Budget {
  return {
    exactValues: within(1000, 1_200_000 / fieldCount, 100_000),
    precision: fieldCount <= 250 ? 18 : 16,
    sampleSize: within(4096, 2 ** 21 / fieldCount, 2 ** 17),
  };
}
