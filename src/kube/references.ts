import type { KubeClient } from './client.ts';
import type { Informer } from './informer.ts';
import { keyOf, withoutManagedFields, type KubeObject, type Ref } from './objects.ts';
import type { Resource } from './resources.ts';
import type { Runtime } from './runtime.ts';
import { internStrings } from './intern-strings.ts';

/**
 * Reads objects that users point to, such as Secrets, and wakes their readers when they appear, change or go.
 * It watches metadata alone, and holds content only while someone reads it.
 */
export class References<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #versions: Informer<T>;
  readonly #entries = new Map<string, { readers: Set<string>; content?: T | undefined }>();

  constructor(runtime: Runtime, resource: Resource<T>, wake: (reader: string) => void) {
    this.#client = runtime.client;
    this.#versions = runtime.informer(resource, { metadataOnly: true });
    this.#versions.onChange(({ object }) => this.#entries.get(keyOf(object.metadata))?.readers.forEach(wake));
  }

  async read(reader: string, ref: Ref): Promise<T | undefined> {
    const key = keyOf(ref);
    const entry = this.#entries.get(key) ?? { readers: new Set<string>() };
    this.#entries.set(key, entry);
    entry.readers.add(reader);

    const version = this.#versions.get(ref)?.metadata.resourceVersion;
    if (version === undefined) entry.content = undefined;
    else if (entry.content?.metadata.resourceVersion !== version) {
      const fetched = await this.#client.get(this.#versions.resource, ref);
      entry.content = fetched && internStrings(withoutManagedFields(fetched));
    }
    return entry.content;
  }

  /** Caches the response to our own write. */
  remember(object: T): T {
    return this.#versions.remember(object);
  }

  forget(reader: string): void {
    for (const [key, { readers }] of this.#entries) {
      if (readers.delete(reader) && readers.size === 0) this.#entries.delete(key);
    }
  }
}
