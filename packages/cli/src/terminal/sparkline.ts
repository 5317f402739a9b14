const LEVELS = '▁▂▃▄▅▆▇█';
const MOST_BARS = 12;

/** Counts as a row of small bars. Only a count of none is blank. */
export function sparkline(counts: readonly number[]): string {
  const perBar = Math.ceil(counts.length / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(counts.length / perBar) || 0 }, (_, bar) => {
    const some = counts.slice(bar * perBar, (bar + 1) * perBar);
    return some.reduce((sum, count) => sum + count, 0) / some.length;
  });
  const tallest = Math.max(...bars);
  return bars.map((bar) => (bar === 0 ? ' ' : LEVELS[Math.ceil((bar / tallest) * LEVELS.length) - 1])).join('');
}
