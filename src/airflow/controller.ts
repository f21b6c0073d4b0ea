import { airflowClusters, type AirflowCluster } from '../api/airflow/cluster.ts';
import { labels } from '../api/labels.ts';
import type { PlatformSettings } from '../api/platform.ts';
import { Children } from '../kube/children.ts';
import { keyOf, refOf } from '../kube/objects.ts';
import { References } from '../kube/references.ts';
import * as kube from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';
import { setFinalizer, updateStatus } from '../kube/status.ts';
import type { Placement } from '../placement/placement.ts';
import { httpRoutes } from './access/routes.ts';
import { startCatalog } from './upgrade/catalog-controller.ts';
import { DagServerWatches } from './dags/watches.ts';
import { Declarations } from './declarations/client.ts';
import { tearDown } from './lifecycle/teardown.ts';
import { startBuilds } from './dependencies/builds.ts';
import { removeFinishedTaskPods } from './executors/kubernetes/finished-pods.ts';
import { reportClusters } from './metrics.ts';
import { clusterKeyOf, isForTask } from './names.ts';
import type { ControllerContext } from './engine/context.ts';
import { httpPodClients, type PodClients } from './dags/client.ts';
import { readPythonPackage } from './pod/python-package.ts';
import { runSteps } from './reconcile.ts';
import { eventsFor, statusFrom, statusWith } from './status.ts';
import { startBucketRemoval } from './buckets/records.ts';
import { startWarmPools } from './executors/warm/controller.ts';

const finalizer = 'plenum.dev/airflow';
const ours = `${labels.cluster},${labels.managedBy}=plenum`;
export const childKinds = [
  kube.configMaps,
  kube.secrets,
  kube.volumeClaims,
  kube.serviceAccounts,
  kube.roles,
  kube.roleBindings,
  kube.deployments,
  kube.statefulSets,
  kube.disruptionBudgets,
  kube.jobs,
  kube.cronJobs,
  kube.services,
  kube.networkPolicies,
  kube.ingresses,
];

export interface AirflowOptions {
  settings: PlatformSettings;
  placement: Placement;
  podClients?: PodClients;
}

export async function startAirflow(
  runtime: Runtime,
  { settings, placement, podClients = httpPodClients }: AirflowOptions,
): Promise<void> {
  const queue = runtime.queue('airflowcluster', (key) => reconcile(runtime, controller, key), {
    concurrency: 16,
  });
  const wake = (key: string): void => queue.add(key);
  const wakeAll = (): void => controller.clusters.all().forEach(({ metadata }) => wake(keyOf(metadata)));

  const resources = settings.publicAccess.gateway.name ? [...childKinds, httpRoutes] : childKinds;
  const controller: ControllerContext = {
    client: runtime.client,
    clock: runtime.clock,
    settings,
    placement,
    podClients,
    clusters: runtime.informer(airflowClusters),
    catalogs: startCatalog(runtime, settings),
    pods: runtime.informer(kube.pods, { labelSelector: ours, indexBy: clusterKeyOf }),
    children: new Children(runtime, { resources, labelSelector: ours }),
    secrets: new References(runtime, kube.secrets, wake),
    configMaps: new References(runtime, kube.configMaps, wake),
    dagServers: new DagServerWatches(runtime, podClients, wake),
    declarations: new Declarations(runtime.clock, podClients.declare),
    builds: startBuilds(runtime, settings, wake),
    pythonPackage: await readPythonPackage(),
  };
  startBucketRemoval(runtime, settings);
  startWarmPools(runtime, controller);
  reportClusters(runtime, controller);

  controller.clusters.onChange(({ object }) => wake(keyOf(object.metadata)));
  controller.children.onChange((child) => wake(clusterKeyOf(child)));
  controller.pods.onChange(({ object, previous, current }) => {
    // Task pods are many, and only their phase matters here.
    if (!isForTask(object) || previous?.status?.phase !== current?.status?.phase) wake(clusterKeyOf(object));
  });
  controller.catalogs.onChange(wakeAll);
  placement.onChange(wakeAll);
}

async function reconcile(
  { events }: Runtime,
  controller: ControllerContext,
  key: string,
): Promise<{ requeueAfterMs?: number } | void> {
  const { client, clock, clusters } = controller;
  const found = clusters.get(refOf(key));
  if (!found) {
    for (const holder of [
      controller.secrets,
      controller.configMaps,
      controller.dagServers,
      controller.declarations,
    ])
      holder.forget(key);
    return;
  }
  if (found.metadata.deletionTimestamp) return finalize(controller, found);
  if (found.spec.reconciliationPaused) {
    const message =
      'Plenum changes nothing, and this status is not kept current, until spec.reconciliationPaused is cleared.';
    const finding = { type: 'ReconciliationPaused', holds: true, reason: 'ReconciliationPaused', message };
    await updateStatus(client, clusters, found, statusWith(found, finding, clock.now()));
    return;
  }

  const cluster = await setFinalizer(client, clusters, found, { finalizer, present: true });
  const results = await runSteps(controller, cluster);
  const status = statusFrom(cluster, results, clock.now());
  if (await updateStatus(client, clusters, cluster, status)) {
    for (const occurrence of eventsFor(cluster, status, results)) events.record(cluster, occurrence);
  }
  const nextPodDueInMs = await removeFinishedTaskPods(controller, cluster);

  const failure = results.find(({ error }) => error !== undefined);
  if (failure) throw failure.error;
  const requeueAfterMs = Math.min(
    nextPodDueInMs,
    ...results.map((result) => result.requeueAfterMs ?? Infinity),
  );
  return requeueAfterMs < Infinity ? { requeueAfterMs } : {};
}

async function finalize(controller: ControllerContext, cluster: AirflowCluster): Promise<void> {
  const { client, clock, clusters } = controller;
  const finding = {
    type: 'Ready',
    holds: false,
    reason: 'Deleting',
    message: 'Its pods and volume are being removed.',
  };
  const status = { ...statusWith(cluster, finding, clock.now()), phase: 'Deleting' as const };
  // The write wakes us again, with the version that the finalizer's removal must name.
  if (await updateStatus(client, clusters, cluster, status)) return;
  if (await tearDown(controller, cluster))
    await setFinalizer(client, clusters, cluster, { finalizer, present: false });
}
