export const COMPOUND_SIGNATURE = '\xd0\xcf\x11\xe0';
