import './register.ts';
import { main } from '@decant/cli';
import manifest from '../package.json' with { type: 'json' };

const exitCode = await main(process.argv.slice(2), manifest.version, () => import('./index.ts'));
if (exitCode !== 0) process.exitCode = exitCode;
