// Turns Parquet's groups into JSON values. They arrive as the schema has them: an object for each group, an array for
// whatever is repeated.
import { decimalFrom, type JsonValue, RunError, textOf } from '@decant/core';
import type { SchemaTree } from 'hyparquet';
import { leafOf, type Physical } from './leaves.ts';

type Reader = (value: unknown) => JsonValue;
type Group = Record<string, unknown>;

function kindOf({ element }: SchemaTree): string | undefined {
  return element.logical_type?.type ?? element.converted_type;
}

function isRepeated({ element }: SchemaTree): boolean {
  return element.repetition_type === 'REPEATED';
}

export function isNested(node: SchemaTree): boolean {
  return node.children.length > 0 || isRepeated(node);
}

function leafReader({ element }: SchemaTree): Reader {
  const { field, read } = leafOf(element);
  if (field.type === 'decimal') return (value) => decimalFrom(String(read(value as Physical)));
  // Inside JSON, bytes are base64.
  return field.type === 'binary'
    ? (value) => textOf(read(value as Physical) ?? '')
    : (value) => read(value as Physical) as JsonValue;
}

function structReader({ children }: SchemaTree): Reader {
  const members = children.map((child) => [child.element.name, readerOf(child)] as const);
  return (group) => Object.fromEntries(members.map(([name, read]) => [name, read((group as Group)[name])]));
}

/** The format's rules for older lists: the repeated field is the item itself, unless it only wraps one. */
function listReader(list: SchemaTree, repeated: SchemaTree): Reader {
  const { name } = repeated.element;
  const [item] = repeated.children;
  const isWrapper =
    repeated.children.length === 1 && !isRepeated(item) && name !== 'array' && name !== `${list.element.name}_tuple`;
  const read = isWrapper ? readerOf(item) : oneReaderOf(repeated);
  return (group) =>
    ((group as Group)[name] as Group[]).map((entry) => read(isWrapper ? entry[item.element.name] : entry));
}

function mapReader(entries: SchemaTree): Reader {
  const [key, value] = entries.children.map((child) => ({ name: child.element.name, read: readerOf(child) }));
  const pairOf = (entry: Group): [string, JsonValue] => [
    textOf(key.read(entry[key.name]) ?? ''),
    value.read(entry[value.name]),
  ];
  return (group) => Object.fromEntries(((group as Group)[entries.element.name] as Group[]).map(pairOf));
}

function oneReaderOf(node: SchemaTree): Reader {
  const [first] = node.children;
  if (!first) return leafReader(node);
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
