// The chart's pre-delete hook. Without the operator, clusters would lose their protection, and neither they nor
// task pods could ever finish deleting.
import { airflowClusters } from '../../api/airflow/cluster.ts';
import { KubeClient } from '../../kube/client.ts';
import { inClusterConnection } from '../../kube/connection.ts';
import { keyOf } from '../../kube/objects.ts';
import { markReleaseDeployed } from './helm-release.ts';
import { unreleasedPods } from './unreleased-pods.ts';

const client = new KubeClient(inClusterConnection());
const blockers = [
  {
    what: 'AirflowClusters',
    found: await client.list(airflowClusters, { metadataOnly: true }),
    remedy: 'Delete them first.',
  },
  {
    what: 'task pods',
    found: await unreleasedPods(client),
    remedy: 'Let their Tasks end, or delete those first.',
  },
].filter(({ found }) => found.length > 0);

for (const { what, found, remedy } of blockers) {
  const names = found.map(({ metadata }) => keyOf(metadata)).join(', ');
  console.error(`Plenum was not uninstalled, because these ${what} exist: ${names}. ${remedy}`);
}
const [namespace, name = ''] = process.argv.slice(2);
if (blockers.length > 0) await markReleaseDeployed(client, { namespace, name });
process.exit(blockers.length > 0 ? 1 : 0);
