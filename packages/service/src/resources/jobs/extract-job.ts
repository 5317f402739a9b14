import { writeFile } from 'node:fs/promises';
import { DecantError, type Endpoint, inDataset, SourceStream } from '@decant/core';
import { z } from 'zod';
import type { JobError, JobKind } from '../../queue/job.ts';
import { toJobError } from '../../queue/job-error.ts';
import type { Corrections, Outline } from '../shapes.ts';
import { extract, extractionText } from './extraction.ts';
import { endpointOf, inputOf, readingShape } from './open-file.ts';
import { checkUnpackedSize } from './unpacked-size.ts';

const payloadShape = readingShape.extend({ notices: z.array(z.object({ code: z.string(), message: z.string() })) });
type Payload = z.infer<typeof payloadShape>;

/** A fault in the data is a result, so that it comes with the datasets that could be tried instead. */
export interface Extracted {
  readonly outline: Outline;
  readonly error?: JobError;
}

function datasetsAt(endpoint: Endpoint): Promise<string[]> {
  return endpoint.use(async ({ connection }) => (connection.holdsMany ? connection.datasetNames() : []));
}

/** The dataset that was asked for, or else the only one with rows, or else the first. */
async function datasetAt(endpoint: Endpoint, corrections: Corrections, [first]: string[]): Promise<string | undefined> {
  try {
    return (await new SourceStream(endpoint, corrections).names()).dataset;
  } catch (error) {
    if (error instanceof DecantError && error.code === 'AMBIGUOUS_DATASET') return first;
    throw error;
  }
}

/** Reads the file that is sent with it, and writes its `Extraction`. */
export const extractJob: JobKind<Payload, Extracted> = {
  name: 'extract',
  payload: payloadShape,
  isRepeatable: true,
  async run(payload, { input: path, output, signal }) {
    const { corrections } = payload;
    let outline: Outline = { datasets: [] };
    try {
      const file = await inputOf(path, payload);
      await checkUnpackedSize(file, payload.maxUnpackedBytes, signal);
      const endpoint = await endpointOf(file, corrections.format);
      const datasets = await datasetsAt(endpoint);
      outline = { datasets };
      outline = { datasets, dataset: await datasetAt(endpoint, corrections, datasets) };
      const input = new SourceStream(endpoint, { ...corrections, dataset: outline.dataset });
      const extraction = await extract(input, payload.notices, signal);
      await writeFile(output, extractionText(extraction), { flush: true });
      const { format, rowCount, fields, badRows } = extraction;
      return { outline: { ...outline, format, rowCount, fieldCount: fields.length, badRowCount: badRows.count } };
    } catch (error) {
      if (signal.aborted) throw error;
      return { outline, error: toJobError(inDataset(error, payload.name)) };
    }
  },
};
