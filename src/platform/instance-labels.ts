import { airflowImageCatalogs } from '../api/airflow/catalog.ts';
import { labels } from '../api/labels.ts';
import { tolerate } from '../kube/errors.ts';
import { configMaps, secrets, type Resource } from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';

/** Migrates the ownerless objects that release 0.1.0 stored. See `ownerlessLabels`. */
export function removeInstanceLabels(runtime: Runtime): void {
  const { client } = runtime;
  const selection = { labelSelector: `${labels.managedBy}=plenum,${labels.instance}`, metadataOnly: true };
  const patch = { metadata: { labels: { [labels.instance]: null } } };
  const queue = runtime.queue('instance-labels', async () => {
    for (const resource of [secrets, configMaps, airflowImageCatalogs] as Resource[]) {
      for (const { metadata } of await client.list(resource, selection))
        if (!metadata.ownerReferences) await client.patch(resource, metadata, patch).catch(tolerate(404));
    }
  });
  queue.add('all');
}
