import { hasStatus } from '../../kube/errors.ts';
import type { Metadata } from '../../kube/objects.ts';
import { isServing } from '../../kube/pod-state.ts';
import { networkPolicies, pods, services, statefulSets, volumeClaims } from '../../kube/resources.ts';
import { externalDatabase } from './external.ts';
import { restore } from '../backups/restore.ts';
import { settleRetention } from '../lifecycle/retention.ts';
import { completeSecret, randomToken } from '../children/generated-secret.ts';
import { applyServiceAccount } from '../children/service-account.ts';
import { childMetadata, ports, selectorOf, serviceHost } from '../names.ts';
import { networkPolicyFor, serviceFor } from '../children/service.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { databaseName, databasePod } from './pods.ts';
import { unfinishedRollout } from '../children/rollout.ts';
import { finishPod, revisionAnnotation } from '../children/workload.ts';

export interface Volume {
  /** Changes when the data is another. */
  uid: string | undefined;
  /** What Kubernetes has granted, which may be less than the spec asks for. */
  size: string;
}

/** Runs PostgreSQL, or tries the user's own. Nothing else touches the database until a restore has filled it. */
export async function database(step: StepContext): Promise<StepOutcome<Volume>> {
  const { spec, status } = step.cluster;
  const { external, restoreFrom, storage } = spec.database;
  await settleRetention(step);
  const server = external
    ? await externalDatabase(step, external).then(({ value: uid, ...outcome }) => ({
        ...outcome,
        value: uid ? { uid, size: storage.size } : undefined,
      }))
    : await managedDatabase(step);

  if (!restoreFrom || status?.completed?.restore) return server;
  if (server.is === 'waiting' || server.is === 'stalled') return { ...server, value: undefined };
  return (await restore(step, restoreFrom)) ?? { ...server, status: { completed: { restore: true } } };
}

/** Its value is given before PostgreSQL is up: those who need the database wait for it themselves. */
async function managedDatabase(step: StepContext): Promise<StepOutcome<Volume>> {
  const { cluster, controller } = step;
  const metadata = childMetadata(cluster, 'database', 'database');

  const [{ volume, refusal }] = await Promise.all([
    claimVolume(step, metadata),
    completeSecret(step, metadata, (present) => {
      const password = present('password') ?? randomToken(24);
      const address = `${serviceHost(cluster, 'database')}:${ports.database}/${databaseName}`;
      return { password, uri: `postgresql://${databaseName}:${encodeURIComponent(password)}@${address}` };
    }),
    applyServiceAccount(step, metadata),
    step.apply(services, serviceFor(cluster, 'database', { postgres: ports.database })),
    step.apply(
      networkPolicies,
      networkPolicyFor(cluster, 'database', {
        port: ports.database,
        operatorNamespace: controller.settings.namespace,
      }),
    ),
  ]);

  const template = await finishPod(step, databasePod(cluster, controller.settings));
  const server = await step.apply(statefulSets, {
    metadata,
    spec: {
      replicas: 1,
      serviceName: metadata.name,
      selector: { matchLabels: selectorOf(cluster, 'database') },
      template,
    },
  });

  // A StatefulSet never replaces a pod that isn't ready, not even to mend the spec that broke it.
  for (const pod of step.pods('database')) {
    const outdated =
      pod.metadata.annotations?.[revisionAnnotation] !== template.metadata?.annotations?.[revisionAnnotation];
    if (outdated && !isServing(pod) && !pod.metadata.deletionTimestamp)
      // Its replacement has the same name.
      await controller.client.delete(pods, pod.metadata, { preconditions: { uid: pod.metadata.uid } });
  }
  const outcome =
    unfinishedRollout(server, step.pods('database'), 'the database') ??
    refusal ??
    done('DatabaseReady', 'PostgreSQL is up.');
  return { ...outcome, value: volume };
}

/** Ours rather than the StatefulSet's, so that it can grow, and can go with the cluster. */
async function claimVolume(
  step: StepContext,
  metadata: Metadata,
): Promise<{ volume: Volume; refusal?: StepOutcome }> {
  const { size, storageClassName } = step.cluster.spec.database.storage;
  const before = step.child(volumeClaims, metadata.name);
  try {
    const claim = await step.apply(volumeClaims, {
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
      refusal: { ...nonBlocking('VolumeNotGrown', message), requeueAfterMs: 60_000 },
    };
  }
}
