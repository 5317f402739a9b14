// Runs every example that needs nothing but this machine. Each block gets a folder and databases of its own.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import ts from 'typescript';
import { test } from 'vitest';
import { lacks } from '../servers/server.ts';
import { argumentsOf, BLOCKS, type Block, commandsIn } from './pages.ts';
import { parse } from './program.ts';
import { givensIn, isProgram, moduleOf } from './programs-in-blocks.ts';
import { Workplace } from './workplace.ts';

const RECIPES = 'docs/recipes.md';
/** Other machines, processes that never end, and spec files, which their own tests run. */
const OUT_OF_REACH =
  /(https?|s3|bigquery|mysql):\/\/|redis|^(serve|worker)\b|^run(?! \S+\.ts)|'jobs'|decant\/executor/i;

function lacksServerFor(text: string) {
  return (/postgres:|env:/.test(text) && lacks('postgres')) || (/mongodb:/.test(text) && lacks('mongod'));
}

async function runProgram(place: Workplace, block: Block) {
  const compilerOptions = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(await place.localised(moduleOf(block)), { compilerOptions });
  writeFileSync(place.path('example.js'), outputText);
  await promisify(execFile)(process.execPath, ['example.js'], {
    cwd: place.path(),
    env: { ...process.env, ...place.env },
  });
}

for (const block of BLOCKS.filter(({ page, mark }) => page !== RECIPES && !mark)) {
  const lines = commandsIn(block).filter((line) => !OUT_OF_REACH.test(line));
  if (lines.length > 0) {
    test.skipIf(lacksServerFor(lines.join()))(`the commands at ${block.place}`, async () => {
      const place = new Workplace(block.page);
      for (const line of lines) {
        const command = parse(argumentsOf(await place.localised(line)));
        await place.provide(command.args[command.name() === 'run' ? 1 : 0], command.opts().format);
        await place.run(line);
      }
    });
  } else if (isProgram(block) && givensIn(block).length === 0 && !OUT_OF_REACH.test(block.code)) {
    test.skipIf(lacksServerFor(block.code))(`the code at ${block.place}`, async () => {
      const place = new Workplace(block.page);
      if (block.code.includes('openStore(')) await place.provide('shop.db');
      await runProgram(place, block);
    });
  }
}
