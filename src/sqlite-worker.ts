import { serveInserts } from '@decant/sql/sqlite-worker';

serveInserts();
