import { TargetStream } from '@decant/core';
import { passthrough } from '../steps/rows/plain.ts';
import type { Graph } from './graph.ts';
import type { Layout, Node } from './layout.ts';
import type { Outlet } from './table.ts';

/** Adds a layout's steps to a graph. With `handsOn`, it gives the rows of its ends, which must then be read. */
export function wire(graph: Graph, layout: Layout, feed: Outlet | undefined, handsOn: boolean): Outlet[] {
  const { nodes, entries, ends } = layout;
  if (nodes.length === 0) return feed ? [feed] : [];
  const unread = new Map<Node | undefined, Outlet[]>([[undefined, feed ? graph.fork(feed, entries.length) : []]]);
  const take = (from: Node | undefined): Outlet[] => unread.get(from)?.splice(0, 1) ?? [];

  for (const node of nodes) {
    const { step, name, operator } = node;
    const inputs = entries.includes(node) ? take(undefined) : node.inputs.flatMap(take);
    const readers =
      nodes.filter((other) => other.inputs.includes(node)).length + Number(handsOn && ends.includes(node));
    if (step instanceof TargetStream && readers === 0) graph.write(inputs, step, name);
    else if (step instanceof TargetStream) {
      const united = inputs.length === 1 ? inputs[0] : graph.step(passthrough(), inputs, `into ${name}`);
      const [own, ...onward] = graph.fork(united, readers + 1);
      graph.write(own, step, name);
      unread.set(node, onward);
    } else {
      // A step that acts on the outside world sees every row, even if the steps after it stop early.
      const isDrained = readers === 0 || operator?.hasEffects === true;
      const outlets = graph.fork(graph.step(step, inputs, name), readers + Number(isDrained));
      for (const outlet of outlets.splice(readers)) graph.drain(outlet);
      unread.set(node, outlets);
    }
  }
  return handsOn ? ends.flatMap(take) : [];
}
