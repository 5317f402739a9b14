// The one place that imports the adapters. Their vendor libraries load on first use.
import { bigqueryAdapter } from '@decant/bigquery';
import { type Adapter, registerDriver, registerFormat } from '@decant/core';
import { csvFormats } from '@decant/csv';
import { datapackageAdapter } from '@decant/datapackage';
import { excelAdapter } from '@decant/excel';
import { gsheetsAdapter } from '@decant/gsheets';
import { htmlAdapter } from '@decant/html';
import { fileDriver, remoteDrivers } from '@decant/io';
import { jsonFormats } from '@decant/json';
import { mongoDrivers } from '@decant/mongo';
import { parquetAdapter } from '@decant/parquet';
import { sqlDrivers } from '@decant/sql';
import { yamlAdapter } from '@decant/yaml';

// Later ones win, so those that take any text, path or URL go first.
const ADAPTERS: readonly Adapter[] = [
  { formats: csvFormats, drivers: [fileDriver, ...remoteDrivers] },
  { formats: jsonFormats, drivers: [...sqlDrivers, ...mongoDrivers] },
  yamlAdapter,
  htmlAdapter,
  excelAdapter,
  parquetAdapter,
  datapackageAdapter,
  gsheetsAdapter,
  bigqueryAdapter,
];

for (const { formats = [], drivers = [] } of ADAPTERS) {
  for (const format of formats) registerFormat(format);
  for (const driver of drivers) registerDriver(driver);
}
