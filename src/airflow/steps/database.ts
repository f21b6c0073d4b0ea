import { hasStatus } from '../../kube/errors.ts';
import type { Metadata } from '../../kube/objects.ts';
import { isServing } from '../../kube/pod-state.ts';
import { networkPolicies, pods, services, statefulSets, volumeClaims } from '../../kube/resources.ts';
import { externalDatabase } from '../database/external.ts';
import { restore } from '../database/restore.ts';
import { settleRetention } from '../database/retention.ts';
import { completeSecret, randomToken } from '../generated-secret.ts';
import { applyIdentity } from '../identity.ts';
import { childMetadata, ports, selectorOf, serviceHost } from '../names.ts';
import { privateTo, serviceFor } from '../network.ts';
import { done, noted, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import { databaseName, databasePod } from '../pods/database.ts';
import { unfinishedRollout } from '../rollout.ts';
import { finishPod, revisionAnnotation } from '../workload.ts';

export interface Volume {
  /** Changes when the data is another. */
  uid: string | undefined;
  /** What Kubernetes has granted, which may be less than the spec asks for. */
  size: string;
}

/** Runs PostgreSQL, or tries the user's own. Nothing else touches the database until a restore has filled it. */
export async function database(pass: Pass): Promise<Outcome<Volume>> {
  const { spec, status } = pass.cluster;
  const { external, restoreFrom, storage } = spec.database;
  await settleRetention(pass);
  const server = external
    ? await externalDatabase(pass, external).then(({ value: uid, ...outcome }) => ({
        ...outcome,
        value: uid ? { uid, size: storage.size } : undefined,
      }))
    : await managedDatabase(pass);

  if (!restoreFrom || status?.completed?.restore) return server;
  if (server.is === 'waiting' || server.is === 'stalled') return { ...server, value: undefined };
  return (await restore(pass, restoreFrom)) ?? { ...server, status: { completed: { restore: true } } };
}

/** Its value is given before PostgreSQL is up: those who need the database wait for it themselves. */
async function managedDatabase(pass: Pass): Promise<Outcome<Volume>> {
  const { cluster, world } = pass;
  const metadata = childMetadata(cluster, 'database', 'database');

  const [{ volume, refusal }] = await Promise.all([
    claimVolume(pass, metadata),
    completeSecret(pass, metadata, (present) => {
      const password = present('password') ?? randomToken(24);
      const address = `${serviceHost(cluster, 'database')}:${ports.database}/${databaseName}`;
      return { password, uri: `postgresql://${databaseName}:${encodeURIComponent(password)}@${address}` };
    }),
    applyIdentity(pass, metadata),
    pass.apply(services, serviceFor(cluster, 'database', { postgres: ports.database })),
    pass.apply(
      networkPolicies,
      privateTo(cluster, 'database', { port: ports.database, operatorNamespace: world.settings.namespace }),
    ),
  ]);

  const template = await finishPod(pass, databasePod(cluster, world.settings));
  const server = await pass.apply(statefulSets, {
    metadata,
    spec: {
      replicas: 1,
      serviceName: metadata.name,
      selector: { matchLabels: selectorOf(cluster, 'database') },
      template,
    },
  });

  // A StatefulSet never replaces a pod that isn't ready, not even to mend the spec that broke it.
  for (const pod of pass.pods('database')) {
    const outdated =
      pod.metadata.annotations?.[revisionAnnotation] !== template.metadata?.annotations?.[revisionAnnotation];
    if (outdated && !isServing(pod) && !pod.metadata.deletionTimestamp)
      // Its replacement has the same name.
      await world.client.delete(pods, pod.metadata, { preconditions: { uid: pod.metadata.uid } });
  }
  const outcome =
    unfinishedRollout(server, pass.pods('database'), 'the database') ??
    refusal ??
    done('DatabaseReady', 'PostgreSQL is up.');
  return { ...outcome, value: volume };
}

/** Ours rather than the StatefulSet's, so that it can grow, and can go with the cluster. */
async function claimVolume(pass: Pass, metadata: Metadata): Promise<{ volume: Volume; refusal?: Outcome }> {
  const { size, storageClassName } = pass.cluster.spec.database.storage;
  const before = pass.child(volumeClaims, metadata.name);
  try {
    const claim = await pass.apply(volumeClaims, {
      metadata,
      spec: { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests: { storage: size } } },
    });
    return { volume: { uid: claim.metadata.uid, size } };
  } catch (error) {
    const granted = before?.spec?.resources?.requests?.storage;
    if (!before || !granted || !hasStatus(error, 403, 422)) throw error;
    // The spec's size can't be lowered again, so stalling here would freeze the cluster for good.
    const message = `PostgreSQL is up, but its volume stays at ${granted}. Ask the platform admin for the quota, or for a storage class that allows expansion: ${error.message}`;
    return {
      volume: { uid: before.metadata.uid, size: granted },
      refusal: { ...noted('VolumeNotGrown', message), requeueAfterMs: 60_000 },
    };
  }
}
