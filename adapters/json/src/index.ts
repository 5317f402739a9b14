import type { Format } from '@decant/core';
import { copyRecords } from './append.ts';
import { readJson, readRecordLines } from './json-table.ts';
import { JsonWriter } from './json-writer.ts';

/** Strict enough to leave a CSV header such as `[id],[name]` alone. */
const JSON_START = /^\s*(\{\s*("[^\n]*"\s*:|\})|\[\s*(\{\s*["}]|\[|\]\s*$|("[^"\n]*"|-?\d[\d.]*)\s*,))/;

function json(name: string, extensions: readonly string[], isLines: boolean): Format {
  return {
    name,
    extensions,
    mediaTypes: isLines ? ['application/x-ndjson', 'application/jsonl'] : ['application/json', 'application/geo+json'],
    recognises: isLines ? undefined : (start) => JSON_START.test(start),
    ignoresSizes: true,
    read: (input, request) => readJson(input, request, isLines),
    readLines: isLines ? readRecordLines : undefined,
    async write(output, { fields }, existing) {
      const style = existing && (await copyRecords(existing, output, isLines));
      return new JsonWriter(output, fields, style ?? { isLines });
    },
  };
}

export const jsonFormats: readonly Format[] = [
  json('json', ['.json', '.geojson'], false),
  json('ndjson', ['.ndjson', '.jsonl'], true),
];
