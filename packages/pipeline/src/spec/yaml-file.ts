import { readFile } from 'node:fs/promises';
import { messageOf, numberFrom } from '@decant/core';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { KeyPath, Mistake } from './mistake.ts';

export interface YamlFile {
  readonly content: unknown;
  /** Why it has no content. */
  readonly mistakes: readonly Mistake[];
  /** The line of a part, or of the nearest that holds it. */
  lineOf(path: KeyPath): number;
}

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
    const document = parseDocument(await readFile(file, 'utf8'), { lineCounter, merge: true, prettyErrors: false });
    const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
    visit(document, {
      Scalar(_, scalar) {
        const { value, source = '' } = scalar;
        if (typeof value === 'number' && /^-?\d+(\.\d+)?$/.test(source)) scalar.value = numberFrom(source);
      },
    });
    const mistakes = document.errors.slice(0, 1).map(({ pos, message }) => ({ file, line: lineAt(pos[0]), message }));
    const content = mistakes.length === 0 ? document.toJS() : undefined;
    return { content, mistakes, lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    return { content: undefined, mistakes: [{ file, line: 1, message: messageOf(error) }], lineOf: () => 1 };
  }
}
