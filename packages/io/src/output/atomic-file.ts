import { constants, type Stats } from 'node:fs';
import { access, type FileHandle, open, rm, stat } from 'node:fs/promises';
import { RunError } from '@decant/core';
import { isSameFile } from '../file-stamp.ts';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';
import { changedMeanwhile } from './changed-meanwhile.ts';
import { whileLocked } from './lock.ts';
import type { Output } from './output.ts';
import { publish } from './publish.ts';
import { temporaryPathBeside } from './temporary-path.ts';

/** Syncing as the file grows leaves little for the final sync to wait for. */
const SYNC_EVERY_BYTES = 8 << 20;

export interface AtomicFileOptions {
  /** The file that is there now, if any. Its owner and permissions are kept. */
  readonly existing: Stats | undefined;
  /** The new content is built on the old, which therefore must not change meanwhile. */
  readonly extendsExisting: boolean;
  /** A file that appears meanwhile may be overwritten. */
  readonly replace: boolean;
}

/** A file that is written under a temporary name, and takes its real one only when it is complete and on disk. */
export class AtomicFile implements Output {
  readonly #path: string;
  readonly #temporary: string;
  readonly #file: FileHandle;
  readonly #options: AtomicFileOptions;
  #writing = Promise.resolve();
  #syncing = Promise.resolve();
  #isSyncing = false;
  #unsyncedBytes = 0;

  private constructor(path: string, temporary: string, file: FileHandle, options: AtomicFileOptions) {
    this.#path = path;
    this.#temporary = temporary;
    this.#file = file;
    this.#options = options;
  }

  /** `path` must have its links resolved, so that the rename replaces a link's target and not the link. */
  static async open(path: string, options: AtomicFileOptions): Promise<AtomicFile> {
    // A rename would go through a read-only file's protection.
    if (options.existing) await access(path, constants.W_OK).catch(rethrowPlainly);
    const temporary = await temporaryPathBeside(path);
    const file = await open(temporary, 'wx', options.existing ? 0o600 : 0o666).catch(unlessMissing);
    if (!file) throw new RunError('NOT_FOUND', 'Its folder does not exist.', { hint: 'Create the folder first.' });
    return new AtomicFile(path, temporary, file, options);
  }

  /** Returns once the write before this one is done, so that the disk works while the next bytes are made. */
  write(bytes: Uint8Array, onDone?: () => void): Promise<void> {
    const before = this.#writing;
    this.#writing = before.then(() => this.#writeAll(bytes).then(onDone, rethrowPlainly));
    this.#writing.catch(() => {});
    return before;
  }

  async prepare(): Promise<void> {
    await this.#writing;
    const { existing } = this.#options;
    try {
      if (existing) {
        // Only root may give a file away, but others may keep its group.
        await this.#file
          .chown(existing.uid, existing.gid)
          .catch(() => this.#file.chown(-1, existing.gid).catch(() => {}));
        await this.#file.chmod(existing.mode & 0o7777);
      }
      await this.#syncing;
      await this.#file.sync();
      await this.#file.close();
    } catch (error) {
      rethrowPlainly(error);
    }
    await this.#checkUnchanged();
  }

  async commit(): Promise<void> {
    const replace = this.#options.replace || this.#options.extendsExisting;
    if (!replace) return publish(this.#temporary, this.#path, { replace });
    // Otherwise a version that lands between another run's check and its rename would be lost.
    await whileLocked(this.#path, async () => {
      await this.#checkUnchanged();
      await publish(this.#temporary, this.#path, { replace });
    });
  }

  async abort(): Promise<void> {
    await this.#writing.catch(() => {});
    await this.#file.close().catch(() => {});
    await rm(this.#temporary, { force: true });
  }

  async #writeAll(bytes: Uint8Array): Promise<void> {
    for (let done = 0; done < bytes.length; ) done += (await this.#file.write(bytes, done)).bytesWritten;
    this.#unsyncedBytes += bytes.length;
    if (this.#unsyncedBytes < SYNC_EVERY_BYTES || this.#isSyncing) return;
    this.#unsyncedBytes = 0;
    this.#isSyncing = true;
    // A failed sync is reported only once, so its error is kept for prepare.
    this.#syncing = this.#file.datasync().then(() => {
      this.#isSyncing = false;
    });
    this.#syncing.catch(() => {});
  }

  async #checkUnchanged(): Promise<void> {
    const { existing, extendsExisting } = this.#options;
    if (!extendsExisting || isSameFile(existing, await stat(this.#path).catch(unlessMissing))) return;
    throw changedMeanwhile();
  }
}
