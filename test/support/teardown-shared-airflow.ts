import { deleteAirflowClusters } from '../../scripts/test/cluster.ts';
import { describe } from '../../src/local/index.ts';
import { kubectl } from '../../src/local/local-cluster.ts';

/** Even an idle Airflow takes CPU from the next suite. PLENUM_E2E_REUSE keeps it for the next run. */
export async function teardown() {
  const cluster = await describe();
  if (!cluster || process.env.PLENUM_E2E_REUSE) return;
  await deleteAirflowClusters(cluster, 'shared');
  await kubectl(cluster, ['delete', 'namespace', 'shared', '--ignore-not-found', '--timeout=5m']);
}
