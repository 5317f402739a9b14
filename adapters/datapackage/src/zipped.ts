import { type ByteSink, type ByteSource, type Catalog, DataError, type Editor } from '@decant/core';
import { openZip, type Zip, ZipWriter } from '@decant/io';
import { bytesOfDescriptor, readDescriptor } from './descriptor.ts';
import { PackageEditor } from './editor.ts';
import { DESCRIPTOR, descriptorIn } from './names.ts';
import { Package } from './package.ts';
import { catalogOf } from './read-resource.ts';

/** On CSV, twice as fast as zlib's usual level, for a file that is a twelfth larger. */
const COMPRESSION_LEVEL = 4;

interface ZippedPackage {
  readonly pack: Package;
  readonly zip?: Zip;
  /** The folder of the descriptor inside the zip, with its slash. */
  readonly root: string;
}

async function unzip(input: ByteSource): Promise<ZippedPackage> {
  const zip = await openZip(input);
  const path = descriptorIn(zip.names) ?? DESCRIPTOR;
  const descriptor = zip.file(path);
  if (!descriptor) {
    throw new DataError('BAD_SYNTAX', `The zip archive has no ${DESCRIPTOR}, so it is not a Data Package.`, {
      hint: 'Unpack it, and read its files.',
    });
  }
  const root = path.slice(0, -DESCRIPTOR.length);
  return { zip, root, pack: new Package(await readDescriptor(descriptor), async (name) => zip.file(root + name)) };
}

export async function openZipped(input: ByteSource): Promise<Catalog> {
  return catalogOf((await unzip(input)).pack);
}

export async function editZipped(output: ByteSink, existing?: ByteSource): Promise<Editor> {
  const blank: ZippedPackage = { root: '', pack: new Package({ resources: [] }, async () => undefined) };
  const { pack, zip, root } = existing ? await unzip(existing) : blank;
  return new PackageEditor(pack, async ({ descriptor, written, removed }) => {
    const writer = await ZipWriter.open(output);
    await writer.add(root + DESCRIPTOR, [bytesOfDescriptor(descriptor)]);
    for (const [path, content] of written) await writer.add(root + path, content, COMPRESSION_LEVEL);
    const outdated = new Set([DESCRIPTOR, ...written.keys(), ...removed].map((path) => root + path));
    for (const name of zip?.names ?? []) {
      const file = outdated.has(name) ? undefined : zip?.file(name);
      if (file) await writer.add(name, file.chunks());
    }
    await writer.finish();
  });
}
