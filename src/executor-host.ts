// Runs an executor that is in TypeScript or imports `decant`, which need not be installed beside it.
import './index.ts';
import { loadModule, provideModule } from '@decant/pipeline';
import * as library from './executor.ts';

provideModule('decant/executor', library);
// The script sees the arguments that it would if Node had run it.
process.argv.splice(1, 1);
await loadModule(process.argv[1]).catch((error: Error) => {
  console.error(error.cause);
  process.exit(1);
});
