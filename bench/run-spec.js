import { runPipelines } from 'decant';

await runPipelines('all', { folder: process.argv[2] });
