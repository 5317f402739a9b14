import { serveStatistics } from '@decant/quality/audit-worker';

serveStatistics();
