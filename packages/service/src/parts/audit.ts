import { type Audit, type AuditOptions, mergeAudits } from '@decant/quality';
import { checkOptions, type OnWorkers } from './options.ts';
import { withSharedSource } from './shared-source.ts';

/** Like `audit`, with the rows read by the workers of a Redis. */
export async function auditOnWorkers(
  from: string | URL,
  options: OnWorkers<Omit<AuditOptions, 'rename' | 'names'>>,
): Promise<Audit> {
  checkOptions(options);
  const { redis, waitSeconds, onWaiting, signal, onProgress, allowEmpty, ...reading } = options;
  return withSharedSource(from, reading, options, async (stream, shared) => {
    async function* states(): AsyncGenerator<Uint8Array> {
      const { typing } = shared;
      for await (const { state } of shared.run(() => ({ work: 'audit', typing }))) yield await state();
    }
    await stream.initialize({ signal });
    return mergeAudits(stream, states());
  });
}
