import type { Metadata } from './objects.ts';
import type { Request } from './transport.ts';

/** One change to the cluster, as the log shows it. It never holds any of the object's content. */
export interface Write {
  verb: 'create' | 'update' | 'apply' | 'patch' | 'delete';
  kind: string;
  namespace?: string | undefined;
  name: string | undefined;
  subresource?: string | undefined;
}

/** What a request's path points to. */
export interface RequestTarget {
  apiVersion: string;
  plural: string;
  namespace: string | undefined;
  name: string | undefined;
  subresource: string | undefined;
}

/** An object, or a `Status`. */
export interface ResponseBody {
  kind?: string;
  metadata?: Partial<Metadata>;
}

const resourcePath =
  /^\/(?:api\/([^/]+)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

export function targetOf(path: string): RequestTarget | undefined {
  const [, coreVersion, apiVersion = coreVersion, namespace, plural, name, subresource] =
    resourcePath.exec(path) ?? [];
  if (!apiVersion || !plural) return undefined;
  return { apiVersion, plural, namespace, name: name && decodeURIComponent(name), subresource };
}

/** The verb of a request that may change something: not a read, and not a dry run. */
export function writeVerbOf({ method, headers, query }: Request): Write['verb'] | undefined {
  if (query?.dryRun) return undefined;
  if (headers?.['content-type'] === 'application/apply-patch+yaml') return 'apply';
  return verbs[method ?? 'GET'];
}

const verbs: Record<string, Write['verb']> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};

/** Whether the response to a write shows that nothing was stored. */
export function isNoOp(verb: Write['verb'], { kind, metadata }: ResponseBody, before: string[]): boolean {
  if (kind === 'Status') return false;
  const { resourceVersion, deletionTimestamp, finalizers = [] } = metadata ?? {};
  // Reviews, such as a SubjectAccessReview, are never stored.
  if (!resourceVersion) return true;
  if (!before.includes(resourceVersion)) return false;
  // An object that is removed at once, by a delete or by losing its last finalizer, may come back with its old version.
  return verb === 'delete' ? deletionTimestamp !== undefined : !deletionTimestamp || finalizers.length > 0;
}
