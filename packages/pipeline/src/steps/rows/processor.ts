import { counted, DataError, DecantError, messageOf } from '@decant/core';
import { type Context, StepContext } from '../../graph/context.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import { placeOfTrace, Records } from '../../graph/records.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Chunk } from '../../graph/table.ts';
import { tagged, untagged } from '../../graph/tagged.ts';
import { checkPositive } from '../check-options.ts';
import { CallLimit, inOrder } from './in-order.ts';

/** An array of rows, nothing, or a generator of arrays of rows. */
// biome-ignore lint/suspicious/noConfusingVoidType: a method that only collects rows returns nothing
export type Emission = readonly object[] | Generator<readonly object[]> | AsyncIterable<readonly object[]> | void;

/** A step with state, which takes rows a batch at a time. At the start of a pipeline it is called once, with none. */
export interface Processor<Row = AnyRow> {
  readonly name?: string;
  /** How many calls of `process` may be under way. Rows keep their order. */
  readonly concurrency?: number;
  process(rows: Row[], context: Context): Emission | Promise<Emission>;
  /** Called once, after the last batch. */
  finish?(context: Context): Emission | Promise<Emission>;
}

async function* emitted(emission: Emission | Promise<Emission>, like: Records['like']): AsyncGenerator<Records> {
  const given = (await emission) ?? [];
  const isGenerator = typeof given === 'object' && ('next' in given || Symbol.asyncIterator in given);
  if (!isGenerator) return yield* untagged(given, like);
  for await (const rows of given) yield* untagged(rows, like);
}

async function* processed(processor: Processor, input: Records, scope: StepScope): AsyncGenerator<Records> {
  const trace = input.length === 1 ? input.traceAt(0) : undefined;
  try {
    yield* emitted(processor.process(tagged(input), new StepContext(scope, trace)), input.like);
  } catch (error) {
    if (error instanceof DecantError || input.length === 0) throw error;
    const hint = trace ? undefined : `(In the batch of ${counted(input.length, 'row')} that starts there.)`;
    throw new DataError('STEP_FAILED', messageOf(error), { ...placeOfTrace(input.traceAt(0)), hint, cause: error });
  }
}

async function* withRows(chunks: AsyncIterable<Chunk>, scope: StepScope): AsyncGenerator<Records> {
  for await (const chunk of chunks) if (chunk.length > 0) yield Records.of(chunk, scope.presenters);
}

async function* concurrently(
  processor: Processor,
  inputs: AsyncIterable<Records>,
  scope: StepScope,
): AsyncGenerator<Records> {
  const { concurrency = 1 } = processor;
  const limit = new CallLimit(concurrency);
  const all = async (input: Records): Promise<Records[]> => {
    const outputs: Records[] = [];
    for await (const output of processed(processor, input, scope)) outputs.push(output);
    return outputs;
  };
  for await (const outputs of inOrder(inputs, concurrency, scope, (input) => limit.start(() => all(input))))
    yield* outputs;
}

export function processorStep(processor: Processor): Operator {
  const concurrency = checkPositive('concurrency', processor.concurrency ?? 1);
  const { name = processor.constructor === Object ? 'processor' : processor.constructor.name } = processor;
  return {
    name,
    settings: [processor.process, processor.finish, processor],
    isSource: true,
    async open(input, scope) {
      const edge = input.count > 0 ? await input.asTheyCome() : undefined;
      async function* chunks(): AsyncGenerator<Records> {
        if (!edge) yield* processed(processor, new Records(), scope);
        else if (concurrency > 1) yield* concurrently(processor, withRows(edge.batches, scope), scope);
        else for await (const records of withRows(edge.batches, scope)) yield* processed(processor, records, scope);
        yield* emitted(processor.finish?.(new StepContext(scope)), undefined);
      }
      return { batches: chunks(), metadata: edge?.metadata };
    },
  };
}
