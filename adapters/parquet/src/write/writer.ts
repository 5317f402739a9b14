import {
  type ByteSink,
  type ByteSource,
  type FormatWriter,
  SourceStream,
  singleTableEndpoint,
  type WriteRequest,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { ParquetFile } from '../read/file.ts';
import { tableOf } from '../read/table.ts';
import { FileWriter } from './file-writer.ts';

export async function openWriter(
  output: ByteSink,
  request: WriteRequest,
  existing?: ByteSource,
): Promise<FormatWriter> {
  if (!existing) return new FileWriter(output, request.fields, request);
  const file = await ParquetFile.open(existing);
  if (file.note === undefined || file.metadata.key_value_metadata?.length !== 1) {
    throw cannotAppend('another program wrote the file, and writing it again could change its types');
  }
  const present = new SourceStream(singleTableEndpoint('its present content', { read: () => tableOf(file) }));
  await present.initialize();
  const writer = new FileWriter(output, present.fields, request);
  try {
    for await (const batch of present.batches({ signal: request.signal })) await writer.write(batch);
    return writer;
  } catch (error) {
    await writer.close();
    throw error;
  }
}
