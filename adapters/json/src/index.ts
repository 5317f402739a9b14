export const jsonFormats = [];
