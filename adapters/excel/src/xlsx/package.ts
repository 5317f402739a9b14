import { posix } from 'node:path';
import type { ByteSource } from '@decant/core';
import type { Zip } from '@decant/io';
import { visitElements } from '../xml/scanner.ts';

export interface Relationship {
  readonly id: string;
  /** The last word of its type, which is the same in strict and transitional files. */
  readonly kind: string;
  readonly path: string;
}

export function relationshipsPath(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);
}

/** A zip of parts that refer to each other, by paths in any letter case. */
export class Package {
  readonly zip: Zip;
  readonly #names: ReadonlyMap<string, string>;

  constructor(zip: Zip) {
    this.zip = zip;
    this.#names = new Map(zip.names.map((name) => [name.toLowerCase(), name]));
  }

  /** A path as the zip spells it. */
  nameOf(path: string): string {
    return this.#names.get(path.toLowerCase()) ?? path;
  }

  part(path: string | undefined): ByteSource | undefined {
    return path === undefined ? undefined : this.zip.file(this.nameOf(path));
  }

  /** Those of the whole package, for the path `''`. */
  async relationshipsOf(part: string): Promise<Relationship[]> {
    const found: Relationship[] = [];
    await visitElements(this.part(relationshipsPath(part)), (name, xml) => {
      if (name !== 'Relationship') return;
      const target = (xml.attribute('Target') ?? '').replaceAll('\\', '/');
      const path = this.nameOf(posix.resolve('/', posix.dirname(part), target).slice(1));
      found.push({ id: xml.attribute('Id') ?? '', kind: posix.basename(xml.attribute('Type') ?? ''), path });
    });
    return found;
  }
}
