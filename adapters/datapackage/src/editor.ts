import { posix } from 'node:path';
import {
  type Editor,
  type Field,
  type FormatWriter,
  formatNamed,
  listNames,
  type Notify,
  plainFields,
  quote,
  RunError,
  SourceStream,
  Spool,
  type Stage,
  singleTableEndpoint,
  startWriting,
  type Table,
  type WriteRequest,
  without,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { isDelimited } from './content.ts';
import { checked, type Descriptor, pathsOf, type Resource, schemaShape } from './descriptor.ts';
import { foreignKeysOf, isSound, withBrokenKeys } from './foreign-keys.ts';
import { describeResource, OF_BYTES, packageIn, wholePackageIn, withRequirements } from './metadata.ts';
import { freeName, slugOf } from './names.ts';
import type { Package } from './package.ts';
import { readResource } from './read-resource.ts';
import { inStandardSpelling } from './standard-text.ts';

/** The new version of a package. Files that it doesn't mention stay as they are. */
export interface Revision {
  readonly descriptor: Descriptor;
  readonly written: ReadonlyMap<string, Iterable<Buffer>>;
  readonly removed: readonly string[];
}

interface Draft {
  readonly path: string;
  readonly content: Spool;
  readonly writer: FormatWriter;
}

function* chunksOf(spool: Spool): Generator<Buffer> {
  const next = spool.reader();
  for (let chunk = next(); chunk; chunk = next()) yield chunk;
}

function filesOf(resources: readonly Resource[]): string[] {
  return resources.flatMap(pathsOf).map((path) => posix.normalize(path));
}

/** Readers trim a header's names, and then find that they aren't the schema's. */
function checkNames(fields: readonly Field[]): void {
  const bad = fields.find(({ name }) => name === '' || name !== name.trim());
  if (!bad) return;
  throw new RunError('UNSUPPORTED', `A package can't have the field name ${quote(bad.name)}.`, {
    hint: 'Use --rename, or --names snake.',
  });
}

/** Writes resources as CSV, and hands the outcome to the folder or zip that holds the package. */
export class PackageEditor implements Editor {
  readonly #pack: Package;
  readonly #save: (revision: Revision) => Promise<void>;
  readonly #drafts: Draft[] = [];
  /** New resources that took their description from the source, whose keys may name what was not copied. */
  readonly #copied = new Map<Resource, Notify>();
  #properties: Partial<Descriptor>;
  #resources: Resource[];
  #isReplaced = false;

  constructor(pack: Package, save: (revision: Revision) => Promise<void>) {
    this.#pack = pack;
    this.#save = save;
    this.#properties = pack.descriptor;
    this.#resources = [...pack.descriptor.resources];
  }

  async stage(request: WriteRequest & { readonly dataset: string }): Promise<Stage> {
    const part = wholePackageIn(request.metadata);
    const old = part ? undefined : this.#pack.tables.get(request.dataset);
    if (old) await this.#checkRewritable(old);
    const present = old && request.mode === 'append' ? await this.#rowsOf(old, request.notify) : undefined;
    if (old && present) await this.#checkNothingLost(old, present.fields);
    checkNames(request.fields);
    const incoming = plainFields(present?.fields ?? request.fields);
    const { path, fields } = await (part
      ? this.#describePart(request, part.whole, part.index, incoming)
      : this.#describe(request, old, incoming));
    const content = new Spool();
    const sink = { write: async (bytes: Uint8Array) => content.add(bytes) };
    // The CSV writer's one notice is about blank rows, which a package reads back without being asked.
    const writer = await startWriting(formatNamed('csv'), sink, {
      dataset: undefined,
      mode: 'create',
      fields,
      notify: () => {},
    });
    this.#drafts.push({ path, content, writer });
    const write: Stage['write'] = (batch) => writer.write(inStandardSpelling(batch));
    for await (const batch of present?.batches({ signal: request.signal }) ?? []) {
      await write(batch.withColumns(fields, batch.columns));
    }
    return { fields, check: writer.check?.bind(writer), write };
  }

  async remove(dataset: string): Promise<void> {
    const old = this.#pack.tables.get(dataset);
    this.#resources = this.#resources.filter((resource) => resource !== old);
  }

  async finish(): Promise<void> {
    for (const { writer } of this.#drafts) await writer.finish();
    const descriptor = { ...this.#properties, resources: this.#resources };
    this.#settleForeignKeys(descriptor);
    const used = filesOf(this.#resources);
    await this.#save({
      descriptor,
      written: new Map(this.#drafts.map(({ path, content }) => [path, chunksOf(content)])),
      removed: await this.#present(filesOf(this.#pack.descriptor.resources).filter((path) => !used.includes(path))),
    });
  }

  async close(): Promise<void> {
    for (const { content } of this.#drafts) content.close();
  }

  /** Puts a resource in the descriptor, modelled on the one that it replaces, or else on the one that it is copied from. */
  async #describe(
    { dataset, metadata, notify }: WriteRequest & { readonly dataset: string },
    old: Resource | undefined,
    incoming: readonly Field[],
  ): Promise<{ path: string; fields: Field[] }> {
    const origin = packageIn(metadata);
    const isUndescribed = Object.keys(this.#properties).every((key) => key === 'resources');
    // An id belongs to the original alone, and a profile may ask for resources that are not copied.
    if (origin && isUndescribed) this.#properties = without(origin, ['id', 'profile']);
    const model = old ?? origin?.resources[0];
    const modelSchema = model && (await this.#pack.schemaOf(model));
    const fields = withRequirements(incoming, modelSchema);
    const isTaken = (slug: string): boolean => this.#resources.some((other) => other.name === slug);
    const name = old?.name ?? (await freeName(slugOf(dataset), isTaken));
    const path = await this.#pathFor(name, old);
    const resource = describeResource({ dataset, name, path, fields, model, modelSchema });
    if (old) this.#resources[this.#resources.indexOf(old)] = resource;
    else {
      this.#resources.push(resource);
      this.#copied.set(resource, notify);
    }
    return { path, fields };
  }

  /** Puts a resource in its place in a descriptor that replaces the old one. Its key is a claim that no row is held to. */
  async #describePart(
    { dataset, notify }: WriteRequest & { readonly dataset: string },
    whole: Descriptor,
    index: number,
    incoming: readonly Field[],
  ): Promise<{ path: string; fields: Field[] }> {
    if (this.#drafts.length === 0) {
      this.#properties = without(whole, OF_BYTES);
      this.#resources = [...whole.resources];
      this.#isReplaced = true;
    }
    const model = whole.resources[index];
    const modelSchema = await this.#pack.schemaOf(model);
    const fields = withRequirements(incoming, modelSchema && { ...modelSchema, primaryKey: undefined });
    const hasName = (slug: string): boolean => this.#resources.some((other) => other !== model && other.name === slug);
    const name = await freeName(slugOf(dataset), hasName);
    const replaced = filesOf(this.#pack.descriptor.resources);
    const isTaken = async (stem: string): Promise<boolean> =>
      this.#drafts.some(({ path }) => path === `${stem}.csv`) ||
      ((await this.#pack.has(`${stem}.csv`)) && !replaced.includes(`${stem}.csv`));
    const [wanted = `data/${name}`] = filesOf([model]);
    const path = `${await freeName(wanted.replace(/\.\w+$/, ''), isTaken)}.csv`;
    this.#resources[index] = describeResource({ dataset, name, path, fields, model, modelSchema });
    this.#copied.set(this.#resources[index], notify);
    return { path, fields };
  }

  /** Those of the paths that are files inside the package. No other may be deleted, whatever a descriptor says. */
  async #present(paths: readonly string[]): Promise<string[]> {
    const isPresent = await Promise.all(paths.map((path) => this.#pack.has(path).catch(() => false)));
    return paths.filter((_, index) => isPresent[index]);
  }

  /** Appending writes the file again, in Decant's dialect. */
  async #checkNothingLost(old: Resource, fields: readonly Field[]): Promise<void> {
    if ((await this.#pack.dialectOf(old)).commentChar !== undefined) throw cannotAppend('its comments would be lost');
    const keepsEmpty = ({ type, missingValues }: Field): boolean =>
      type === 'string' && missingValues?.includes('') === false;
    if (!old.decant && fields.some(keepsEmpty))
      throw cannotAppend('other readers would then take its empty strings for nulls');
  }

  async #checkRewritable(old: Resource): Promise<void> {
    for (const path of pathsOf(old)) await this.#pack.has(path);
    if (old.data !== undefined || isDelimited(old)) return;
    throw new RunError('UNSUPPORTED', 'The resource is not CSV, and its file may hold more than this table.', {
      hint: 'Write the rows under another name.',
    });
  }

  async #rowsOf(old: Resource, notify: Notify): Promise<SourceStream> {
    // With no schema, the table was discovered, and writing it again would drop any titles and notes around it.
    if (!old.schema) throw cannotAppend('the resource has no schema');
    let isSpoilt = false;
    const watching: Notify = (notice) => {
      isSpoilt ||= notice.code === 'KEPT_AS_TEXT' || notice.code === 'CONSTRAINT_DROPPED';
      notify(notice);
    };
    const read = (): Promise<Table> => readResource(this.#pack, old, { notify: watching });
    const rows = new SourceStream(singleTableEndpoint('its present content', { read }));
    await rows.initialize();
    if (isSpoilt) throw cannotAppend('values that are already there break the schema');
    return rows;
  }

  /** A resource keeps its file, if that is its alone. A new file never takes the place of another. */
  async #pathFor(name: string, old: Resource | undefined): Promise<string> {
    const others = filesOf(this.#resources.filter((resource) => resource !== old));
    const own = filesOf(old ? [old] : []);
    if (own.length === 1 && own[0].endsWith('.csv') && !others.includes(own[0])) return own[0];
    const isTaken = async (stem: string): Promise<boolean> =>
      others.includes(`${stem}.csv`) || this.#pack.has(`${stem}.csv`);
    return `${await freeName(`data/${slugOf(name)}`, isTaken)}.csv`;
  }

  #settleForeignKeys(descriptor: Descriptor): void {
    for (const [resource, notify] of this.#copied) {
      const keys = foreignKeysOf(resource);
      const sound = keys.filter((key) => isSound(key, resource, descriptor));
      if (sound.length === keys.length) continue;
      resource.schema = {
        ...checked(schemaShape, resource.schema, 'schema'),
        foreignKeys: sound.length > 0 ? sound : undefined,
      };
      const message = `Left out a foreign key of ${quote(resource.name ?? '')}, because what it names is not in the package.`;
      notify({ code: 'FOREIGN_KEY_SKIPPED', message });
    }
    const before = withBrokenKeys(this.#pack.descriptor);
    const broken = withBrokenKeys(descriptor).filter((name) => !before.includes(name));
    if (broken.length === 0 || this.#isReplaced) return;
    throw new RunError('UNSUPPORTED', `That would remove what a foreign key of ${listNames(broken)} names.`, {
      hint: 'Take the key out of datapackage.json first.',
    });
  }
}
