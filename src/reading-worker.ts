import { csvSplitter } from '@decant/csv/splitter';
import { serveReadings } from '@decant/io';
import { recordSplitter } from '@decant/json/splitter';

serveReadings([csvSplitter, recordSplitter]);
