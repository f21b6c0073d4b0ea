import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, stat, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';

/** Writes the file for a key, or returns false if there is nothing under that key. */
export type Fill = (path: string) => Promise<boolean>;

/** An LRU cache of immutable files. The newest file is kept even if it alone exceeds the limit. */
export class DiskCache {
  readonly #folder: string;
  readonly #maxBytes: number;
  /** In order of last use. */
  readonly #files = new Map<string, { path: string; size: number }>();
  readonly #filling = new Map<string, Promise<boolean>>();

  constructor(folder: string, maxBytes: number) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
  }

  /** An open file stays readable even if the cache drops it. Concurrent callers share one `fill`. */
  async open(key: string, fill: Fill): Promise<FileHandle | undefined> {
    for (;;) {
      const file = this.#files.get(key);
      if (!file) {
        if (await this.#fillOnce(key, fill)) continue;
        return undefined;
      }
      this.#files.delete(key);
      this.#files.set(key, file);
      try {
        return await open(file.path);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
        if (this.#files.get(key) === file) this.#files.delete(key);
      }
    }
  }

  /** Calls `use` with a temporary path in the cache's folder, and removes the file afterwards. */
  async withScratchFile<T>(use: (path: string) => Promise<T>): Promise<T> {
    await mkdir(this.#folder, { recursive: true });
    const path = join(this.#folder, `${randomUUID()}.partial`);
    try {
      return await use(path);
    } finally {
      await rm(path, { force: true });
    }
  }

  #fillOnce(key: string, fill: Fill): Promise<boolean> {
    const filling = this.#filling.get(key) ?? this.#fill(key, fill).finally(() => this.#filling.delete(key));
    this.#filling.set(key, filling);
    return filling;
  }

  #fill(key: string, fill: Fill): Promise<boolean> {
    return this.withScratchFile(async (scratch) => {
      if (!(await fill(scratch))) return false;
      const file = { path: join(this.#folder, randomUUID()), size: (await stat(scratch)).size };
      await rename(scratch, file.path);
      await this.#evictFor(file.size);
      this.#files.set(key, file);
      return true;
    });
  }

  async #evictFor(bytes: number): Promise<void> {
    let total = [...this.#files.values()].reduce((sum, file) => sum + file.size, bytes);
    for (const [key, { path, size }] of this.#files) {
      if (total <= this.#maxBytes) return;
      total -= size;
      this.#files.delete(key);
      await rm(path, { force: true });
    }
  }
}
