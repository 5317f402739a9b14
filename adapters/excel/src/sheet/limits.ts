/** Excel's own limits. */
export const SHEET_LIMITS = { rows: 1_048_576, columns: 16_384, characters: 32_767, nameLength: 31 } as const;
