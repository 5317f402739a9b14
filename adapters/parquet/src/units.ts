/** Parquet counts ticks of 10^-digits seconds, since 1970 or since midnight. */
export const UNIT_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 } as const;
export type Unit = keyof typeof UNIT_DIGITS;
