import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { type ByteSource, type Connection, RunError } from '@decant/core';
import { filePlace, manyTablesAt, type Place, realPathOf, storeFormat } from '@decant/io';
import { readDescriptor } from './descriptor.ts';
import { PackageEditor } from './editor.ts';
import { FolderOutput } from './folder-output.ts';
import { FORMAT } from './names.ts';
import { type Files, leavesPackage, Package } from './package.ts';
import { catalogOf } from './read-resource.ts';
import { SpareFiles } from './spare-files.ts';

/** A symbolic link can lead out of the package as well as `..` can. */
function filesIn(folder: string): Files {
  return async (path) => {
    const real = await realPathOf(join(folder, path));
    const way = relative(await realPathOf(folder), real);
    if (way.split(sep)[0] === '..' || isAbsolute(way)) throw leavesPackage(path);
    return (await filePlace(real)).input();
  };
}

/** A package in a folder is a store whose one file is the descriptor, and whose commit brings other files with it. */
export async function connectToFolder(descriptorPath: string): Promise<Connection> {
  const file = await filePlace(descriptorPath);
  const folder = dirname(descriptorPath);
  const packageOf = async (descriptor?: ByteSource): Promise<Package> =>
    new Package(descriptor ? await readDescriptor(descriptor) : { resources: [] }, filesIn(folder));
  const spare = new SpareFiles(descriptorPath, async () => packageOf(await file.input()));
  const place: Place = { ...file, output: (mode, basis) => FolderOutput.open(file, spare, mode, basis) };
  const format = storeFormat(
    { name: FORMAT, extensions: [] },
    {
      outlivesDatasets: true,
      open: async (descriptor) => catalogOf(await packageOf(descriptor)),
      async edit(output, descriptor) {
        if (!(output instanceof FolderOutput))
          throw new RunError('UNSUPPORTED', "A gzipped descriptor can't be changed.");
        return new PackageEditor(await packageOf(descriptor), (revision) => output.save(revision));
      },
    },
  );
  return manyTablesAt(place, format);
}
