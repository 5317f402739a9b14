// Turns Parquet's groups into JSON values. hyparquet assembles them as the schema has them: an object for each group,
// with its members by their indexes, and an array for whatever is repeated.
import { type JsonValue, RunError, textOf } from '@decant/core';
import type { SchemaTree } from 'hyparquet';

type Reader = (value: unknown) => JsonValue;
type Group = Record<number, unknown>;

function kindOf({ element }: SchemaTree): string | undefined {
  return element.logical_type?.type ?? element.converted_type;
}

function isRepeated({ element }: SchemaTree): boolean {
  return element.repetition_type === 'REPEATED';
}

export function isNested(node: SchemaTree): boolean {
  return node.children.length > 0 || isRepeated(node);
}

/** The tree for hyparquet, which would confuse names such as `a.b` and `__proto__`, and convert what is annotated. */
export function bareTreeOf({ element, children, count }: SchemaTree, path = ['0']): SchemaTree {
  return {
    element: { name: path[path.length - 1], repetition_type: element.repetition_type },
    children: children.map((child, index) => bareTreeOf(child, [...path, String(index)])),
    count,
    path,
  };
}

function structReader({ children }: SchemaTree): Reader {
  const members = children.map((child) => [child.element.name, readerOf(child)] as const);
  return (group) => Object.fromEntries(members.map(([name, read], index) => [name, read((group as Group)[index])]));
}

/** The format's rules for older lists: the repeated field is the item itself, unless it only wraps one. */
function listReader(list: SchemaTree, repeated: SchemaTree): Reader {
  const { name } = repeated.element;
  const [item] = repeated.children;
  const isWrapper =
    repeated.children.length === 1 && !isRepeated(item) && name !== 'array' && name !== `${list.element.name}_tuple`;
  const read = isWrapper ? readerOf(item) : oneReaderOf(repeated);
  return (group) => ((group as Group)[0] as Group[]).map((entry) => read(isWrapper ? entry[0] : entry));
}

function mapReader(entries: SchemaTree): Reader {
  const [readKey, readValue] = entries.children.map(readerOf);
  const pairOf = (entry: Group): [string, JsonValue] => [textOf(readKey(entry[0]) ?? ''), readValue(entry[1])];
  return (group) => Object.fromEntries(((group as Group)[0] as Group[]).map(pairOf));
}

function oneReaderOf(node: SchemaTree): Reader {
  const [first] = node.children;
  // Inside JSON, bytes are base64.
  if (!first) return (value) => (value instanceof Uint8Array ? textOf(value) : (value as JsonValue));
  const kind = kindOf(node);
  if (kind === 'VARIANT') {
    throw new RunError('UNSUPPORTED', "Parquet's VARIANT type is not read.", {
      field: node.path[0],
      hint: 'Leave it out with --select.',
    });
  }
  if (node.children.length > 1 || !isRepeated(first)) return structReader(node);
  if (kind === 'LIST') return listReader(node, first);
  return kind?.startsWith('MAP') && first.children.length === 2 ? mapReader(first) : structReader(node);
}

export function readerOf(node: SchemaTree): Reader {
  const read = oneReaderOf(node);
  if (isRepeated(node)) return (items) => (items as unknown[]).map(read);
  return (value) => (value === null || value === undefined ? null : read(value));
}
