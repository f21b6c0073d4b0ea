import type { KubeClient } from './client.ts';
import { digest } from './digest.ts';
import type { Informer } from './informer.ts';
import { isRecord } from './json.ts';
import { controlledBy, controllerOf, type KubeObject, type Ref } from './objects.ts';
import { parseQuantity } from './quantity.ts';
import type { Resource } from './resources.ts';
import type { Runtime } from './runtime.ts';

export const appliedAnnotation = 'plenum.dev/applied';

/** The name that a child needs belongs to an object that is not ours. */
export class NameTakenError extends Error {
  override name = 'NameTakenError';
}

/** The objects that one controller makes for its owners: cached, applied only when they differ, and pruned. */
export class Children {
  readonly #client: KubeClient;
  readonly #caches = new Map<string, Informer<KubeObject>>();
  /** Cached objects that our own apply produced. They count as up to date, however the server normalised them. */
  readonly #upToDate = new WeakSet<KubeObject>();

  constructor(
    runtime: Runtime,
    { resources, labelSelector }: { resources: Resource[]; labelSelector: string },
  ) {
    this.#client = runtime.client;
    for (const resource of resources) {
      const indexBy = (child: KubeObject): string | undefined => controllerOf(child)?.uid;
      this.#caches.set(resource.kind, runtime.informer(resource, { labelSelector, indexBy }));
    }
  }

  onChange(listener: (child: KubeObject) => void): void {
    for (const cache of this.#caches.values()) cache.onChange(({ object }) => listener(object));
  }

  isServed(resource: Resource): boolean {
    return this.#cache(resource).served;
  }

  of<T extends KubeObject>(owner: KubeObject, resource: Resource<T>): T[] {
    return this.#cache(resource).indexed(owner.metadata.uid);
  }

  /** Whoever owns it. */
  find<T extends KubeObject>(resource: Resource<T>, ref: Ref): T | undefined {
    return this.#cache(resource).get(ref);
  }

  get<T extends KubeObject>(owner: KubeObject, resource: Resource<T>, name: string): T | undefined {
    const child = this.find(resource, { namespace: owner.metadata.namespace, name });
    return child && controllerOf(child)?.uid === owner.metadata.uid ? child : undefined;
  }

  /** Applies the child if it differs, and returns the live object. */
  async apply<T extends KubeObject>(owner: KubeObject, resource: Resource<T>, child: NoInfer<T>): Promise<T> {
    const cache = this.#cache(resource);
    const fingerprint = digest(child);
    const metadata = {
      ...child.metadata,
      namespace: owner.metadata.namespace,
      annotations: { ...child.metadata.annotations, [appliedAnnotation]: fingerprint },
    };
    const desired = { ...child, metadata };

    const live =
      this.get(owner, resource, metadata.name) ?? (await this.#getIfOurs(owner, resource, metadata));
    // The fingerprint detects fields that we removed. The comparison detects edits by others.
    if (live?.metadata.annotations?.[appliedAnnotation] === fingerprint) {
      if (this.#upToDate.has(live) || includes(live, desired)) return live;
    }
    // Left out of the comparison, since a child may have more owners.
    const owned = { ...desired, metadata: { ...metadata, ownerReferences: [controlledBy(owner)] } };
    const applied = cache.remember(await this.#client.apply(resource, owned));
    const cached = cache.get(metadata);
    if (cached && cached.metadata.resourceVersion === applied.metadata.resourceVersion)
      this.#upToDate.add(cached);
    return applied;
  }

  /** Deletes the owner's children that `unwanted` picks. */
  async prune(owner: KubeObject, unwanted: (child: KubeObject) => boolean): Promise<void> {
    const deletions = [...this.#caches.values()].flatMap((cache) =>
      cache
        .indexed(owner.metadata.uid)
        .filter((child) => !child.metadata.deletionTimestamp && unwanted(child))
        .map(({ metadata }) =>
          this.#client.delete(cache.resource, metadata, { preconditions: { uid: metadata.uid } }),
        ),
    );
    await Promise.all(deletions);
  }

  /** The cache holds only labelled objects, so the server must say whether a name is free. */
  async #getIfOurs<T extends KubeObject>(
    owner: KubeObject,
    resource: Resource<T>,
    ref: KubeObject['metadata'],
  ): Promise<T | undefined> {
    const live = await this.#client.get(resource, ref);
    const holder = live && controllerOf(live);
    if (!live || holder?.uid === owner.metadata.uid) return live;
    if (holder && holder.kind === owner.kind && holder.name === owner.metadata.name) {
      throw new Error(
        `${resource.kind} ${ref.name} of an earlier ${owner.kind} of this name is still being deleted.`,
      );
    }
    throw new NameTakenError(
      `${resource.kind} ${ref.name} already exists and is not Plenum's. Delete or rename it, or choose another name for this ${owner.kind}.`,
    );
  }

  #cache<T extends KubeObject>({ kind }: Resource<T>): Informer<T> {
    const cache = this.#caches.get(kind);
    if (!cache) throw new Error(`${kind} is not among this controller's children.`);
    return cache as Informer<KubeObject> & Informer<T>;
  }
}

/** Whether `desired` is a subset of `live`. The server adds defaults, drops empty values and normalises quantities. */
export function includes(live: unknown, desired: unknown): boolean {
  if (desired === undefined || desired === null || live === desired) return true;
  if (Array.isArray(desired)) {
    const items: unknown[] = Array.isArray(live) ? live : [];
    return items.length === desired.length && desired.every((item, index) => includes(items[index], item));
  }
  if (isRecord(desired)) {
    return Object.entries(desired).every(([key, value]) =>
      includes(isRecord(live) ? live[key] : undefined, value),
    );
  }
  // Not false or 0: many fields default to the opposite.
  if (live === undefined) return desired === '';
  return typeof live === 'string' && parseQuantity(live) === parseQuantity(desired as string | number);
}
