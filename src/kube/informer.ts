import type { KubeClient, Selection, WatchEvent } from './client.ts';
import { isUnknownKind } from './errors.ts';
import { listAndWatch, type WatchContext } from './list-watch.ts';
import { outsideReconcile } from './log-scope.ts';
import { keyOf, withoutManagedFields, type KubeObject, type Ref } from './objects.ts';
import type { Resource } from './resources.ts';
import { internStrings } from './intern-strings.ts';

/** `current` is absent after a deletion, `previous` after a creation, and `object` is whichever is newest. */
interface Change<T> {
  object: T;
  previous: T | undefined;
  current: T | undefined;
}

export type Listener<T> = (change: Change<T>) => void;

export interface InformerOptions<T> extends Selection {
  /** An object's key for `indexed()`. By default, its namespace. */
  indexBy?: (object: T) => string | undefined;
}

/** A cache of a collection, kept current by a watch that retries forever. Treat what it returns as read-only. */
export class Informer<T extends KubeObject> {
  readonly resource: Resource<T>;
  readonly #selection: Selection;
  readonly #indexBy: (object: T) => string | undefined;
  readonly #objects = new Map<string, T>();
  readonly #index = new Map<string | undefined, Map<string, T>>();
  readonly #listeners: Listener<T>[] = [];
  #version: string | undefined;
  #served = true;

  constructor(resource: Resource<T>, { indexBy, ...selection }: InformerOptions<T> = {}) {
    this.resource = resource;
    this.#selection = selection;
    this.#indexBy = indexBy ?? ((object) => object.metadata.namespace);
  }

  /** False while Kubernetes has no such kind, as when its CRD is missing. */
  get served(): boolean {
    return this.#served;
  }

  get(ref: Ref): T | undefined {
    return this.#objects.get(keyOf(ref));
  }

  all(): T[] {
    return [...this.#objects.values()];
  }

  indexed(value: string | undefined): T[] {
    return [...(this.#index.get(value)?.values() ?? [])];
  }

  onChange(listener: Listener<T>): void {
    this.#listeners.push(listener);
  }

  /** Caches the response to our own write, so that the next read isn't stale. */
  remember(object: T): T {
    if (isAfter(object.metadata.resourceVersion, this.#version)) this.#store(object);
    return object;
  }

  /**
   * Resolves once the cache has synced (or `signal` aborts), and keeps it current from then on. A kind that is not
   * served has no objects, so it counts as synced and holds up no other.
   */
  start(context: WatchContext): Promise<void> {
    return new Promise((synced) => {
      const list = async (): Promise<string | undefined> => {
        await this.#list(context.client).catch((error: unknown) => {
          this.#served &&= !isUnknownKind(error);
          if (!this.#served) synced();
          throw error;
        });
        this.#served = true;
        synced();
        return this.#version;
      };
      void listAndWatch(context, this.resource, this.#selection, {
        list,
        onEvent: (event) => this.#onEvent(event),
      }).then(synced);
    });
  }

  #onEvent({ type, object }: WatchEvent<T>): void {
    const { resourceVersion } = object.metadata;
    if (type === 'DELETED') this.#remove(keyOf(object.metadata), resourceVersion, object);
    else if (type !== 'BOOKMARK') this.#store(object);
    this.#version = resourceVersion;
  }

  async #list(client: KubeClient): Promise<void> {
    const listed = new Set<string>();
    let version: string | undefined;
    for await (const page of client.pages(this.resource, this.#selection)) {
      version = page.metadata.resourceVersion;
      for (const object of page.items) {
        listed.add(keyOf(object.metadata));
        this.#store(object);
      }
    }
    for (const key of this.#objects.keys()) if (!listed.has(key)) this.#remove(key, version);
    this.#version = version;
  }

  #store(received: T): void {
    const key = keyOf(received.metadata);
    const previous = this.#objects.get(key);
    if (previous && !isAfter(received.metadata.resourceVersion, previous.metadata.resourceVersion)) return;

    const current = internStrings(this.#trim(received));
    if (previous) this.#unindex(key, previous);
    this.#objects.set(key, current);
    const value = this.#indexBy(current);
    this.#index.set(value, (this.#index.get(value) ?? new Map<string, T>()).set(key, current));
    this.#notify({ object: current, previous, current });
  }

  #remove(key: string, asOf: string | undefined, last?: T): void {
    const previous = this.#objects.get(key);
    if (!previous || isAfter(previous.metadata.resourceVersion, asOf)) return;
    this.#objects.delete(key);
    this.#unindex(key, previous);
    const object = last ? this.#trim(last) : previous;
    this.#notify({ object, previous, current: undefined });
  }

  #notify(change: Change<T>): void {
    // `remember` gets here from inside a reconcile, and the listeners may be other controllers'.
    outsideReconcile(() => this.#listeners.forEach((listener) => listener(change)));
  }

  #unindex(key: string, object: T): void {
    const value = this.#indexBy(object);
    const siblings = this.#index.get(value);
    siblings?.delete(key);
    if (siblings?.size === 0) this.#index.delete(value);
  }

  #trim(object: T): T {
    const trimmed = withoutManagedFields(object);
    if (!this.#selection.metadataOnly) return trimmed;
    // kubectl keeps a copy of a Secret's data in an annotation.
    const { annotations: _annotations, ...bare } = trimmed.metadata;
    return { metadata: bare } as T;
  }
}

function isAfter(version = '0', other = '0'): boolean {
  return version.length === other.length ? version > other : version.length > other.length;
}
