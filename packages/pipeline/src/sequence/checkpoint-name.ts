export const UNFINISHED = 'tmp_';

const LONGEST_SLUG = 60;

/** `step_001_slug`, for the task at index 0. */
export function checkpointName(index: number, task: string): string {
  const slug = [...task.replace(/[^\p{L}\p{N}_-]+/gu, '_')].slice(0, LONGEST_SLUG).join('');
  return `step_${String(index + 1).padStart(3, '0')}_${slug}`;
}

export function isCheckpointName(name: string): boolean {
  return /^(tmp_)?step_\d{3,}_/.test(name);
}
