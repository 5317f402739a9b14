export interface DownloadFormat {
  readonly label: string;
  readonly extension: string;
  readonly mediaType: string;
}

export const DOWNLOAD_FORMATS: Readonly<Record<string, DownloadFormat>> = {
  csv: { label: 'CSV', extension: 'csv', mediaType: 'text/csv; charset=utf-8' },
  'excel-csv': { label: 'CSV for Excel', extension: 'csv', mediaType: 'text/csv; charset=utf-8' },
  tsv: { label: 'TSV', extension: 'tsv', mediaType: 'text/tab-separated-values; charset=utf-8' },
  xlsx: {
    label: 'Excel',
    extension: 'xlsx',
    mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  },
  json: { label: 'JSON', extension: 'json', mediaType: 'application/json' },
  ndjson: { label: 'JSON lines', extension: 'ndjson', mediaType: 'application/x-ndjson' },
  parquet: { label: 'Parquet', extension: 'parquet', mediaType: 'application/vnd.apache.parquet' },
  yaml: { label: 'YAML', extension: 'yaml', mediaType: 'application/yaml' },
  html: { label: 'HTML', extension: 'html', mediaType: 'text/html; charset=utf-8' },
  datapackage: { label: 'Data Package', extension: 'zip', mediaType: 'application/zip' },
};
