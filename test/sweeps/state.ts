import { childKinds } from '../../src/airflow/controller.ts';
import { postgresClusters } from '../../src/kube/cloudnative-pg.ts';
import * as kube from '../../src/kube/resources.ts';

/** What a namespace holds, less all that must differ between two namespaces: names' digests, uids, keys and times. */
export async function stateOf(client, namespace: string, kinds = childKinds) {
  // Jobs come and go, and CloudNativePG is not installed.
  const lasting = kinds.filter((kind) => kind !== kube.jobs && kind !== postgresClusters);
  const objects = (await Promise.all(lasting.map((kind) => client.list(kind, { namespace })))).flat();
  const entries = objects.map(({ kind, metadata, status, ...content }) => {
    if (kind === 'Secret') content.data = Object.keys(content.data ?? {});
    if (kind === 'Service') content.spec = { ...content.spec, clusterIP: undefined, clusterIPs: undefined };
    if (metadata.name.includes('-python-')) content.data = Object.keys(content.data);
    const { labels, annotations, ownerReferences, finalizers } = metadata;
    return [`${kind} ${metadata.name}`, { labels, annotations, ownerReferences, finalizers, ...content }];
  });
  return masked(Object.fromEntries(entries), namespace);
}

export function conditionsOf({ status }) {
  return status.conditions.map(({ type, status, reason }) => `${type} ${status} ${reason}`);
}

export function masked(value: unknown, namespace: string) {
  const text = JSON.stringify(value)
    .replaceAll(namespace, 'NAMESPACE')
    .replaceAll(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'UID')
    .replaceAll(/\b[0-9a-f]{6,}\b/g, 'DIGEST');
  return JSON.parse(text);
}
