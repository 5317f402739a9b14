import { readFile } from 'node:fs/promises';
import { messageOf, numberFrom } from '@decant/core';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml';
import type { KeyPath, Mistake } from './mistake.ts';

export interface YamlFile {
  readonly content: unknown;
  /** Why it has no content. */
  readonly mistakes: readonly Mistake[];
  /** The line of a part, or of the nearest that holds it. */
  lineOf(path: KeyPath): number;
}

/** YAML reads `00420`, `+4915112345` and `0x1F` as numbers, which loses what was written. */
const CODE = /^(\+\d|-?0[\dxo])/;
const DIGITS = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker) && marker.range) [offset] = marker.range;
  }
  return offset;
}

export async function readYamlFile(file: string): Promise<YamlFile> {
  const lineCounter = new LineCounter();
  try {
    const document = parseDocument(await readFile(file, 'utf8'), {
      lineCounter,
      merge: true,
      prettyErrors: false,
      logLevel: 'error',
    });
    const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
    const faults = document.errors.map(({ pos: [offset], message }) => ({ offset, message }));
    const refuse = ({ range }: Node, message: string): void => void faults.push({ offset: range?.[0] ?? 0, message });
    visit(document, {
      Alias(_, alias, ancestors) {
        const target = alias.resolve(document);
        if (target && ancestors.includes(target))
          refuse(alias, `The alias *${alias.source} is inside what it stands for.`);
      },
      Collection(role, collection) {
        if (role === 'key') refuse(collection, 'A key must be text. If it begins with { or [, put it in quotes.');
      },
      Scalar(role, scalar, ancestors) {
        const { value, source = '' } = scalar;
        if (typeof value !== 'number') return;
        const holder = ancestors.at(-3);
        const isVariable = isPair(holder) && isScalar(holder.key) && holder.key.value === 'environment';
        if (role === 'key' || isVariable || CODE.test(source)) scalar.value = source;
        else if (DIGITS.test(source)) scalar.value = numberFrom(source);
      },
    });
    const mistakes = faults.slice(0, 1).map(({ offset, message }) => ({ file, line: lineAt(offset), message }));
    const content = mistakes.length === 0 ? document.toJS() : undefined;
    return { content, mistakes, lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    return { content: undefined, mistakes: [{ file, line: 1, message: messageOf(error) }], lineOf: () => 1 };
  }
}
