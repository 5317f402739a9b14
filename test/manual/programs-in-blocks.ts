import * as decant from 'decant';
import type { Block } from './pages.ts';

/** What fragments use without defining it, as a reader's own code would have it. */
export const GIVENS = {
  knex: "import('decant').KnexInstance",
  SHOP_URL: 'string',
  columns: "{ id: import('decant').ColumnDeclaration<number>; team: import('decant').ColumnDeclaration<number> }",
  ...Object.fromEntries(
    ['subscriptionsOf', 'refundsOf', 'users', 'clean', 'audit'].map((name) => [name, "import('decant').RowFunction"]),
  ),
};

function isFreeIn(code: string, name: string) {
  const bare = code.replace(/'[^'\n]*'|\/\/.*/g, '');
  const isDeclared = new RegExp(String.raw`(const|import|function) [^=;]*\b${name}\b|\(${name}\) =>`).test(bare);
  return !isDeclared && new RegExp(String.raw`(?<![.\w])${name}\b(?!:)`).test(bare);
}

export function givensIn({ code }: Block) {
  return Object.keys(GIVENS).filter((name) => isFreeIn(code, name));
}

export function isProgram({ language }: Block) {
  return language === 'ts' || language === 'js';
}

/** A block as a module. A fragment, which has no imports, gets those that it needs from Decant, on its first line. */
export function moduleOf(block: Block) {
  if (/^import /m.test(block.code)) return block.code;
  const givens = givensIn(block);
  const names = Object.keys(decant).filter((name) => !givens.includes(name) && isFreeIn(block.code, name));
  return `import { ${names.join(', ')} } from 'decant'; ${block.code}`;
}
