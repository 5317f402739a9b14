// The child process in which the service runs jobs.
import './index.ts';
import { hostJobs } from '@decant/service';

hostJobs();
