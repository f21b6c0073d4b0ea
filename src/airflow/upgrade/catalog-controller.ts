import { airflowImageCatalogs, catalogName, type AirflowImageCatalog } from '../../api/airflow/catalog.ts';
import { ownerlessLabels } from '../../api/labels.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import { conditionsFrom } from '../../kube/conditions.ts';
import { digest } from '../../kube/digest.ts';
import type { Informer } from '../../kube/informer.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { updateStatus } from '../../kube/status.ts';
import { catalogReasons } from './reasons.ts';

const valuesAnnotation = 'plenum.dev/chart-values';

/** Publishes the chart's catalog, and says of each catalog whether clusters use it. Edits by hand last until the values change. */
export function startCatalog(
  runtime: Runtime,
  { catalog: spec }: PlatformSettings,
): Informer<AirflowImageCatalog> {
  const { client, clock } = runtime;
  const catalogs = runtime.informer(airflowImageCatalogs);

  const queue = runtime.queue('airflowimagecatalog', async (name) => {
    const catalog = catalogs.get({ name });
    const inUse = name === catalogName;
    if (inUse && spec && catalog?.metadata.annotations?.[valuesAnnotation] !== digest(spec)) {
      const labels = ownerlessLabels('catalog');
      const metadata = { name, labels, annotations: { [valuesAnnotation]: digest(spec) } };
      catalogs.remember(await client.apply(airflowImageCatalogs, { metadata, spec }));
    } else if (catalog) {
      const condition = inUse
        ? { reason: catalogReasons.InUse.name, message: 'Clusters choose their versions from this catalog.' }
        : { reason: catalogReasons.Ignored.name, message: `Only the catalog named ${catalogName} is used.` };
      await updateStatus(client, catalogs, catalog, {
        observedGeneration: catalog.metadata.generation,
        conditions: conditionsFrom([{ type: 'Ready', holds: inUse, ...condition }], catalog, clock.now()),
      });
    }
  });
  catalogs.onChange(({ object }) => queue.add(object.metadata.name));
  queue.add(catalogName);
  return catalogs;
}
