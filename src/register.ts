// The one place that imports the adapters. Their vendor libraries load on first use.
import { registerDriver, registerFormat } from '@decant/core';
import { csvFormats } from '@decant/csv';
import { fileDriver } from '@decant/io';
import { jsonFormats } from '@decant/json';
import { mongoDrivers } from '@decant/mongo';
import { sqlDrivers } from '@decant/sql';

for (const format of [...csvFormats, ...jsonFormats]) registerFormat(format);
// Later drivers win, so the one that takes any path goes first.
for (const driver of [fileDriver, ...sqlDrivers, ...mongoDrivers]) registerDriver(driver);
