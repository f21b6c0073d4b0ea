import type { KubeClient } from '../kube/client.ts';
import type { KubeObject, Ref } from '../kube/objects.ts';
import { pathOf, type Resource } from '../kube/resources.ts';

/** Unlike the client's `get`, this passes on the API server's 404, which tells a missing object from a missing CRD. */
export function fetchObject<T extends KubeObject>(
  client: KubeClient,
  kind: Resource<T>,
  ref: Ref,
): Promise<T> {
  return client.request<T>({ path: pathOf(kind, ref) });
}
