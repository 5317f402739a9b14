import type { Graph } from '../../../runs/shapes.ts';
import { type Child, svg } from '../dom.ts';
import { panel } from '../widgets.ts';

const [WIDTH, HEIGHT] = [184, 46];
const [LAYER_GAP, NODE_GAP] = [30, 14];
const BOW = 26;
const LONGEST_LABEL = 22;

type Point = readonly [x: number, y: number];

export interface Look {
  readonly tone: string;
  readonly detail?: string;
  readonly href?: string;
}

/** Each node lies one layer past the last that leads to it. Those in a cycle share a last layer. */
function layersOf({ nodes, edges }: Graph): string[][] {
  const left = new Set(nodes.map(({ id }) => id));
  const layers: string[][] = [];
  while (left.size > 0) {
    const waiting = new Set(edges.flatMap(({ from, to }) => (left.has(from) ? [to] : [])));
    const free = [...left].filter((id) => !waiting.has(id));
    const layer = free.length > 0 ? free : [...left];
    for (const id of layer) left.delete(id);
    layers.push(layer);
  }
  return layers;
}

function node(label: string, { tone, detail, href }: Look, [x, y]: Point): SVGElement {
  const letters = [...label];
  const short = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join('')}…` : label;
  return svg(
    href ? 'a' : 'g',
    { class: tone, href, transform: `translate(${x} ${y})` },
    svg('title', {}, label),
    svg('rect', { x: -WIDTH / 2, y: -HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 8 }),
    svg('text', { y: detail ? -3 : 5 }, short),
    detail && svg('text', { y: 14 }, detail),
  );
}

function arrowhead(): SVGElement {
  const box = { markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: 'auto' };
  return svg('marker', { id: 'arrow', ...box }, svg('polygon', { points: '0,0 6,3 0,6' }));
}

export function graphPanel(label: string, graph: Graph, flow: 'down' | 'right', lookOf: (id: string) => Look): Child {
  // The layout is along and across the flow, and this turns it into x and y.
  const at = (along: number, across: number): Point => (flow === 'down' ? [across, along] : [along, across]);
  const [length, breadth] = at(WIDTH, HEIGHT);
  const [step, pitch] = [length + LAYER_GAP, breadth + NODE_GAP];
  const layers = layersOf(graph);
  const span = Math.max(...layers.map((layer) => layer.length)) * pitch;
  const places = new Map(
    layers.flatMap((layer, depth) =>
      layer.map((id, index) => [
        id,
        [depth * step + length / 2 + 1, span / 2 + (index - (layer.length - 1) / 2) * pitch],
      ]),
    ),
  );
  const placeOf = (id: string): number[] => places.get(id) ?? [0, 0];
  const arrows = graph.edges.map(({ from, to }) => {
    const [[fromAlong, fromAcross], [toAlong, toAcross]] = [placeOf(from), placeOf(to)];
    const [start, end] = [fromAlong + length / 2, toAlong - length / 2];
    const middle = (start + end) / 2;
    const side = toAcross + breadth / 2;
    // One that skips a layer goes round, or it would hide behind the nodes between.
    const points =
      end - start > step && fromAcross === toAcross
        ? [at(fromAlong, side), at(fromAlong, side + BOW), at(toAlong, side + BOW), at(toAlong, side)]
        : [at(start, fromAcross), at(middle, fromAcross), at(middle, toAcross), at(end, toAcross)];
    return svg('path', { d: `M${points[0]} C${points.slice(1).join(' ')}`, 'marker-end': 'url(#arrow)' });
  });
  const nodes = graph.nodes.map(({ id, label: text }) => {
    const [along, across] = placeOf(id);
    return node(text, lookOf(id), at(along, across));
  });
  const [width, height] = at(layers.length * step - LAYER_GAP + 2, span);
  return (
    layers.length > 0 &&
    panel(label, 'graph whole', svg('svg', { width, height, overflow: 'visible' }, arrowhead(), arrows, nodes))
  );
}
