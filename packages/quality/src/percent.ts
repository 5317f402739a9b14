/** A share from 0 to 1. Only none and all are ever shown as 0% and 100%. */
export function percent(share: number): string {
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share < 0.001) return '<0.1%';
  return share > 0.999 ? '>99.9%' : `${Number((share * 100).toFixed(1))}%`;
}
