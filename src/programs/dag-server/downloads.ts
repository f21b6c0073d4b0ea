import { writeFile, type FileHandle } from 'node:fs/promises';
import { writeArchive } from './archive.ts';
import type { DiskCache } from './disk-cache.ts';
import { maxBytecodeBytes } from './protocol.ts';
import { spool, type ByteStream } from './spool.ts';
import { readBlobs } from './store/blobs.ts';
import { findBytecode, putBytecode, readBytecode } from './store/bytecode.ts';
import type { Database } from './store/database.ts';
import type { SnapshotStore } from './store/snapshots.ts';

/** The files that Airflow's pods download: made from the store once, then served from disk. */
export class Downloads {
  readonly #database: Database;
  readonly #store: SnapshotStore;
  readonly #cache: DiskCache;

  constructor(database: Database, store: SnapshotStore, cache: DiskCache) {
    this.#database = database;
    this.#store = store;
    this.#cache = cache;
  }

  openArchive(bundle: string, version: string): Promise<FileHandle | undefined> {
    return this.#cache.open(`archive ${version} ${bundle}`, async (path) => {
      const snapshot = await this.#store.find(bundle, version);
      if (snapshot)
        await writeArchive(path, snapshot, readBlobs(this.#database, snapshot.files), snapshot.createdAt);
      return snapshot !== undefined;
    });
  }

  async openBytecode(key: string): Promise<FileHandle | undefined> {
    const bytecode = await findBytecode(this.#database, key);
    if (!bytecode) return undefined;
    return this.#cache.open(`bytecode ${bytecode.digest}`, async (path) => {
      await writeFile(path, readBytecode(this.#database, bytecode));
      return true;
    });
  }

  /** Returns false, and stores nothing, if the content is over the limit. */
  saveBytecode(key: string, content: ByteStream): Promise<boolean> {
    return this.#cache.withScratchFile(async (path) => {
      const blob = await spool(content, path, maxBytecodeBytes);
      if (blob.size > maxBytecodeBytes) return false;
      await putBytecode(this.#database, key, blob.digest, path);
      return true;
    });
  }
}
