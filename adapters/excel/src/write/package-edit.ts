import { posix } from 'node:path';
import type { ByteSink, ByteSource } from '@decant/core';
import { ZipWriter } from '@decant/io';
import { damaged } from '../refusals.ts';
import { type Package, type Relationship, relationshipsPath } from '../xlsx/package.ts';
import type { Workbook } from '../xlsx/workbook.ts';
import { type Element, readElement } from '../xml/element.ts';

/** Sheets pack nearly as well at this level as at the default, in half the time. */
const COMPRESSION_LEVEL = 3;

/** Changes to the parts that belong to a workbook. Any other part is copied byte for byte. */
export class PackageEdit {
  /** The namespace of relationships, which strict files have their own of. */
  readonly linkNamespace: string;
  readonly #parts: Package;
  readonly #folder: string;
  readonly #documents: Map<string, Element>;
  readonly #types: Element;
  readonly #links: Element;
  readonly #streams = new Map<string, AsyncIterable<Buffer>>();
  readonly #paths: Set<string>;

  private constructor({ parts, path }: Workbook, documents: Map<string, Element>) {
    this.#parts = parts;
    this.#folder = posix.dirname(path);
    this.#documents = documents;
    [this.#types, this.#links] = documents.values();
    this.#paths = new Set(parts.zip.names);
    const isStrict = this.#links.children.some((link) => link.get('Type')?.startsWith('http://purl.oclc.org/'));
    this.linkNamespace = isStrict
      ? 'http://purl.oclc.org/ooxml/officeDocument/relationships'
      : 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  }

  static async of(workbook: Workbook): Promise<PackageEdit> {
    const documents = new Map<string, Element>();
    for (const path of ['[Content_Types].xml', relationshipsPath(workbook.path)]) {
      documents.set(workbook.parts.nameOf(path), await readElement(required(workbook.parts, path)));
    }
    return new PackageEdit(workbook, documents);
  }

  /** A part to change in place. `content` is that of a part that was just added. */
  async open(path: string, content?: ByteSource): Promise<Element> {
    const root = this.#documents.get(path) ?? (await readElement(content ?? required(this.#parts, path)));
    this.#documents.set(path, root);
    return root;
  }

  /** Makes room for a new part, whose content must then be given. */
  add(kind: 'worksheet' | 'styles', stem: string): Relationship {
    const taken = new Set([...this.#paths].map((path) => path.toLowerCase()));
    const ids = new Set(this.#links.children.map((link) => link.get('Id')));
    const target = firstFree(
      (number) => `${stem}${number}.xml`,
      (name) => taken.has(posix.join(this.#folder, name).toLowerCase()),
    );
    const id = firstFree(
      (number) => `rId${number}`,
      (name) => ids.has(name),
    );
    const path = posix.join(this.#folder, target);
    this.#paths.add(path);
    this.#links.add('Relationship').set({ Id: id, Type: `${this.linkNamespace}/${kind}`, Target: target });
    const type = `application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml`;
    this.#types.add('Override').set({ PartName: `/${path}`, ContentType: type });
    return { id, kind, path };
  }

  replace(path: string, content: AsyncIterable<Buffer>): void {
    this.#streams.set(path, content);
  }

  remove({ id, path }: Relationship): void {
    this.#paths.delete(path);
    this.#paths.delete(this.#parts.nameOf(relationshipsPath(path)));
    this.#links.remove((link) => link.get('Id') === id);
    this.#types.remove((type) => type.get('PartName')?.toLowerCase() === `/${path.toLowerCase()}`);
  }

  async writeTo(output: ByteSink): Promise<void> {
    const zip = await ZipWriter.open(output);
    for (const path of this.#paths) {
      const document = this.#documents.get(path)?.toDocument();
      const content = document
        ? [Buffer.from(document)]
        : (this.#streams.get(path) ?? required(this.#parts, path).chunks());
      await zip.add(path, content, COMPRESSION_LEVEL);
    }
    await zip.finish();
  }
}

export function required(parts: Package, path: string): ByteSource {
  const part = parts.part(path);
  if (!part) throw damaged(`${path} is missing`);
  return part;
}

function firstFree(nameOf: (number: number) => string, isTaken: (name: string) => boolean): string {
  let number = 1;
  while (isTaken(nameOf(number))) number++;
  return nameOf(number);
}
