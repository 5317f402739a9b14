import { SourceStream, TargetStream } from '@decant/core';
import type { Layout, Node } from './layout.ts';

/** Any character that Mermaid or HTML could act on goes as a numeric entity. */
function labelOf(text: string): string {
  return `"${text.replace(/[^\p{L}\p{N} .,_/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** A flowchart in Mermaid's language. Each part is joined to the ends of the one before. */
export class Flowchart {
  readonly #lines = ['flowchart LR'];
  readonly #arrows: string[] = [];
  #count = 0;
  #ends: readonly string[] = [];

  addStore(name: string): void {
    this.#ends = [this.#box(`[(${labelOf(name)})]`, this.#ends)];
  }

  addStep(name: string): void {
    this.#ends = [this.#box(`[${labelOf(name)}]`, this.#ends)];
  }

  addCommand(name: string): void {
    this.#ends = [this.#box(`[[${labelOf(name)}]]`, this.#ends)];
  }

  addLayout(layout: Layout, phase?: string): void {
    if (phase !== undefined) this.#lines.push(`  subgraph p${this.#count}[${labelOf(phase)}]`);
    const ids = new Map<Node, string>();
    const idsOf = (nodes: readonly Node[]): string[] => nodes.flatMap((node) => ids.get(node) ?? []);
    for (const node of layout.nodes) {
      const isStore = node.step instanceof SourceStream || node.step instanceof TargetStream;
      const shape = isStore ? `[(${labelOf(node.name)})]` : `[${labelOf(node.name)}]`;
      ids.set(node, this.#box(shape, layout.entries.includes(node) ? this.#ends : idsOf(node.inputs)));
    }
    if (phase !== undefined) this.#lines.push('  end');
    this.#ends = idsOf(layout.ends);
  }

  toString(): string {
    return [...this.#lines, ...this.#arrows].join('\n');
  }

  #box(shape: string, from: readonly string[]): string {
    const id = `s${++this.#count}`;
    this.#lines.push(`  ${id}${shape}`);
    for (const before of from) this.#arrows.push(`  ${before} --> ${id}`);
    return id;
  }
}
