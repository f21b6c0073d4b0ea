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
import { startCatalog } from './catalog.ts';
import { DagFeeds } from './dag-feeds.ts';
import { Declarations } from './declarations.ts';
import { dismantle } from './deletion.ts';
import { startBuilds } from './dependencies/builds.ts';
import { removeFinishedTaskPods } from './finished-pods.ts';
import { reportClusters } from './metrics.ts';
import { clusterKeyOf, isForTask } from './names.ts';
import type { World } from './pass.ts';
import { networkPeers, type Peers } from './peers.ts';
import { readPythonPackage } from './pods/python-package.ts';
import { runSteps } from './reconcile.ts';
import { newsOf, statusFrom, statusWith } from './status.ts';
import { startBucketRemoval } from './storage/made-buckets.ts';
import { startWarmPools } from './warm/controller.ts';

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
  peers?: Peers;
}

export async function startAirflow(
  runtime: Runtime,
  { settings, placement, peers = networkPeers }: AirflowOptions,
): Promise<void> {
  const queue = runtime.queue('airflowcluster', (key) => reconcile(runtime, world, key), { concurrency: 16 });
  const wake = (key: string): void => queue.add(key);
  const wakeAll = (): void => world.clusters.all().forEach(({ metadata }) => wake(keyOf(metadata)));

  const resources = settings.publicAccess.gateway.name ? [...childKinds, httpRoutes] : childKinds;
  const world: World = {
    client: runtime.client,
    clock: runtime.clock,
    settings,
    placement,
    peers,
    clusters: runtime.informer(airflowClusters),
    catalogs: startCatalog(runtime, settings),
    pods: runtime.informer(kube.pods, { labelSelector: ours, indexBy: clusterKeyOf }),
    children: new Children(runtime, { resources, labelSelector: ours }),
    secrets: new References(runtime, kube.secrets, wake),
    configMaps: new References(runtime, kube.configMaps, wake),
    dagFeeds: new DagFeeds(runtime, peers, wake),
    declarations: new Declarations(runtime.clock, peers.declare),
    builds: startBuilds(runtime, settings, wake),
    pythonPackage: await readPythonPackage(),
  };
  startBucketRemoval(runtime, settings);
  startWarmPools(runtime, world);
  reportClusters(runtime, world);

  world.clusters.onChange(({ object }) => wake(keyOf(object.metadata)));
  world.children.onChange((child) => wake(clusterKeyOf(child)));
  world.pods.onChange(({ object, previous, current }) => {
    // Task pods are many, and only their phase matters here.
    if (!isForTask(object) || previous?.status?.phase !== current?.status?.phase) wake(clusterKeyOf(object));
  });
  world.catalogs.onChange(wakeAll);
  placement.onChange(wakeAll);
}

async function reconcile(
  { events }: Runtime,
  world: World,
  key: string,
): Promise<{ requeueAfterMs?: number } | void> {
  const { client, clock, clusters } = world;
  const found = clusters.get(refOf(key));
  if (!found) {
    for (const holder of [world.secrets, world.configMaps, world.dagFeeds, world.declarations])
      holder.forget(key);
    return;
  }
  if (found.metadata.deletionTimestamp) return finalize(world, found);
  if (found.spec.reconciliationPaused) {
    const message =
      'Plenum changes nothing, and this status is not kept current, until spec.reconciliationPaused is cleared.';
    const finding = { type: 'ReconciliationPaused', holds: true, reason: 'ReconciliationPaused', message };
    await updateStatus(client, clusters, found, statusWith(found, finding, clock.now()));
    return;
  }

  const cluster = await setFinalizer(client, clusters, found, { finalizer, present: true });
  const results = await runSteps(world, cluster);
  const status = statusFrom(cluster, results, clock.now());
  if (await updateStatus(client, clusters, cluster, status)) {
    for (const occurrence of newsOf(cluster, status, results)) events.record(cluster, occurrence);
  }
  const nextPodDueInMs = await removeFinishedTaskPods(world, cluster);

  const failure = results.find(({ error }) => error !== undefined);
  if (failure) throw failure.error;
  const requeueAfterMs = Math.min(
    nextPodDueInMs,
    ...results.map((result) => result.requeueAfterMs ?? Infinity),
  );
  return requeueAfterMs < Infinity ? { requeueAfterMs } : {};
}

async function finalize(world: World, cluster: AirflowCluster): Promise<void> {
  const { client, clock, clusters } = world;
  const finding = {
    type: 'Ready',
    holds: false,
    reason: 'Deleting',
    message: 'Its pods and volume are being removed.',
  };
  const status = { ...statusWith(cluster, finding, clock.now()), phase: 'Deleting' as const };
  // The write wakes us again, with the version that the finalizer's removal must name.
  if (await updateStatus(client, clusters, cluster, status)) return;
  if (await dismantle(world, cluster))
    await setFinalizer(client, clusters, cluster, { finalizer, present: false });
}
